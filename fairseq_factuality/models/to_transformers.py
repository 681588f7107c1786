"""Writes a folder that Transformers serves."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, processors

from ..files import atomic_folder
from ..text.profile import Profile
from ..text.subwords import BOS, EOS, PAD
from .checkpoint import Checkpoint
from .from_transformers import CONFIG_NAMES
from .weights import EMBEDDINGS, without_heads

_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def export_model(checkpoint: Checkpoint, output: Path) -> None:
    import transformers

    transformers.logging.disable_progress_bar()
    profile = checkpoint.profile
    config = transformers.BartConfig(
        vocab_size=profile.vocabulary_size,
        max_position_embeddings=profile.positions,
        decoder_start_token_id=profile.start_token,
        **{theirs: getattr(checkpoint.architecture, ours) for ours, theirs in CONFIG_NAMES.items()},
    )
    with torch.device("meta"):
        model = transformers.BartForConditionalGeneration(config)
    weights = {name: tensor.float() for name, tensor in without_heads(checkpoint.weights).items()}
    model.model.load_state_dict(weights | {"shared.weight": weights[EMBEDDINGS]}, assign=True)
    model.final_logits_bias = torch.zeros(1, profile.vocabulary_size)
    model.tie_weights()
    model.generation_config = transformers.GenerationConfig(**_generation_settings(profile))
    with atomic_folder(output, marker="generation_config.json", contents=_FILES) as folder:
        model.save_pretrained(folder)
        _save_tokenizer(profile, folder)
        # safetensors writes a file that only its owner can read.
        shutil.copymode(folder / "config.json", folder / "model.safetensors")


def _generation_settings(profile: Profile) -> dict[str, Any]:
    decoding = profile.decoding
    # fairseq's beam search stops once it has `beam` finished hypotheses.
    for_beams = {"length_penalty": decoding.lenpen, "early_stopping": True}
    return {
        "bos_token_id": BOS,
        "pad_token_id": PAD,
        "eos_token_id": EOS,
        "forced_eos_token_id": EOS,
        "forced_bos_token_id": BOS if profile.target_bos else None,
        "decoder_start_token_id": profile.start_token,
        "num_beams": decoding.beam,
        "min_length": decoding.min_len + 1,
        "max_length": decoding.max_len_b + 2,
        "no_repeat_ngram_size": decoding.no_repeat_ngram_size,
        **(for_beams if decoding.beam > 1 else {}),
    }


def _save_tokenizer(profile: Profile, folder: Path) -> None:
    tokenizer = Tokenizer.from_str(profile.subwords.definition)
    names = dict(zip(("bos", "pad", "eos", "unk"), profile.symbols, strict=False))
    tokenizer.post_processor = processors.TemplateProcessing(
        single=[names["bos"]] * profile.source_bos + ["$A", names["eos"]],
        special_tokens=[(names["bos"], BOS), (names["eos"], EOS)],
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {
        # BartTokenizer would add BOS whatever tokenizer.json says.
        "tokenizer_class": "BartTokenizer" if profile.source_bos else "PreTrainedTokenizerFast",
        "model_max_length": profile.positions,
        "model_input_names": ["input_ids", "attention_mask"],
        **{f"{role}_token": name for role, name in names.items()},
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2) + "\n")
