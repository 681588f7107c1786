"""Writes a folder that Transformers serves."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, processors

from ..files import atomic_folder, failed_write_named
from ..text.profile import Profile
from ..text.subwords import BOS, EOS, PAD
from . import pegasus
from .checkpoint import Checkpoint
from .from_transformers import CONFIG_NAMES
from .weights import EMBEDDINGS, without_heads

_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def export_model(checkpoint: Checkpoint, output: Path) -> None:
    import transformers

    transformers.logging.disable_progress_bar()
    profile = checkpoint.profile
    weights = {name: tensor.float() for name, tensor in without_heads(checkpoint.weights).items()}
    if profile.original_ids:
        weights = pegasus.weights_for_transformers(weights, profile.original_ids)
    config = transformers.AutoConfig.for_model(
        vocab_size=profile.vocabulary_size,
        max_position_embeddings=profile.positions,
        # The released configurations have these, and CTranslate2's converter reads them.
        normalize_before=checkpoint.architecture.is_pegasus,
        normalize_embedding=not checkpoint.architecture.is_pegasus,
        **_token_settings(profile),
        **{theirs: getattr(checkpoint.architecture, ours) for ours, theirs in CONFIG_NAMES.items()},
    )
    with torch.device("meta"):
        model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    model.model.load_state_dict(weights | {"shared.weight": weights[EMBEDDINGS]}, assign=True)
    model.final_logits_bias = torch.zeros(1, profile.vocabulary_size)
    model.tie_weights()
    model.generation_config = transformers.GenerationConfig(**_generation_settings(profile))
    with (
        atomic_folder(output, marker="generation_config.json", contents=_FILES) as folder,
        failed_write_named(output),
    ):
        model.save_pretrained(folder)
        _save_tokenizer(profile, folder)
        # safetensors writes a file that only its owner can read.
        shutil.copymode(folder / "config.json", folder / "model.safetensors")


def _token_settings(profile: Profile) -> dict[str, int]:
    theirs = profile.original_ids or range(4)
    return {
        "bos_token_id": theirs[BOS],
        "pad_token_id": theirs[BOS if profile.original_ids else PAD],
        "eos_token_id": theirs[EOS],
        "forced_eos_token_id": theirs[EOS],
        "decoder_start_token_id": theirs[profile.start_token],
    }


def _generation_settings(profile: Profile) -> dict[str, Any]:
    decoding = profile.decoding
    # fairseq's beam search stops once it has `beam` finished hypotheses.
    for_beams = {"length_penalty": decoding.lenpen, "early_stopping": True}
    return {
        **_token_settings(profile),
        "forced_bos_token_id": BOS if profile.target_bos else None,
        "num_beams": decoding.beam,
        "min_length": decoding.min_len + 1,
        "max_length": decoding.max_len_b + 2,
        "no_repeat_ngram_size": decoding.no_repeat_ngram_size,
        **(for_beams if decoding.beam > 1 else {}),
    }


def _save_tokenizer(profile: Profile, folder: Path) -> None:
    definition = profile.subwords.definition
    names = dict(zip(("bos", "pad", "eos", "unk"), profile.symbols, strict=False))
    if profile.original_ids:
        order = pegasus.their_ids(profile.original_ids, len(profile.subwords.symbols))
        definition = pegasus.renumber_tokenizer(definition, order.argsort())
        names["pad"] = names.pop("bos")
    tokenizer = Tokenizer.from_str(definition)
    template = [names["bos"]] if profile.source_bos else []
    tokenizer.post_processor = processors.TemplateProcessing(
        single=[*template, "$A", names["eos"]],
        special_tokens=[(name, tokenizer.token_to_id(name)) for name in names.values()],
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
