"""Reads a Transformers model, by hub name or folder."""

import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..text.profile import Decoding, Profile
from ..text.subwords import BOS, EOS, PAD, UNK, Subwords
from . import pegasus
from .architecture import Architecture
from .checkpoint import Checkpoint
from .hub import transformers_for
from .layers import ACTIVATIONS
from .weights import EMBEDDINGS

# Transformers' name for each field of the architecture.
CONFIG_NAMES = {
    "encoder_embed_dim": "d_model",
    "encoder_ffn_embed_dim": "encoder_ffn_dim",
    "encoder_layers": "encoder_layers",
    "encoder_attention_heads": "encoder_attention_heads",
    "decoder_embed_dim": "d_model",
    "decoder_ffn_embed_dim": "decoder_ffn_dim",
    "decoder_layers": "decoder_layers",
    "decoder_attention_heads": "decoder_attention_heads",
    "activation_fn": "activation_function",
    "scale_embedding": "scale_embedding",
    "family": "model_type",
}


def read_profile(name: str) -> Profile:
    with transformers_for(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in ("bart", "pegasus"):
            raise InputError(f"{name} is a {config.model_type} model. Use BART or PEGASUS.")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        settings = _generation_settings(name, transformers)
    # Without tokenizer files, Transformers makes one of special tokens alone. One row may be
    # missing: fine-tuned BARTs have none for <mask>.
    if not len(tokenizer.all_special_ids) < len(tokenizer) <= config.vocab_size + 1:
        raise InputError(
            f"{name} has {config.vocab_size:,} embeddings but a tokenizer of {len(tokenizer):,} "
            "tokens. Save the model's own tokenizer beside it."
        )
    definition, positions = tokenizer.backend_tokenizer.to_str(), config.max_position_embeddings
    decoding = _decoding(settings, positions)
    if config.model_type == "pegasus":
        moved = pegasus.special_ids(tokenizer, name)
        order = pegasus.their_ids(moved, len(tokenizer))
        subwords = Subwords(pegasus.renumber_tokenizer(definition, order))
        start = order.tolist().index(settings.get("decoder_start_token_id", moved[BOS]))
        return Profile(subwords, config.vocab_size, positions, False, False, start, decoding, moved)
    specials = [getattr(tokenizer, f"{role}_token_id") for role in ("bos", "pad", "eos", "unk")]
    if specials != [BOS, PAD, EOS, UNK]:
        raise InputError(
            f"{name} numbers <s>, <pad>, </s> and <unk> {specials}, where fairseq needs 0 to 3. "
            "Use a model with BART's numbering."
        )
    return Profile(
        Subwords(definition),
        vocabulary_size=config.vocab_size,
        positions=positions,
        source_bos=tokenizer("a")["input_ids"][0] == BOS,
        target_bos=settings.get("forced_bos_token_id") == BOS,
        start_token=settings.get("decoder_start_token_id", EOS),
        decoding=decoding,
    )


def _generation_settings(name: str, transformers: Any) -> dict[str, Any]:
    """Older models keep these in config.json, which Transformers 5 no longer reads them from."""

    def stored(file: str) -> dict[str, Any]:
        path = transformers.utils.cached_file(
            name, file, _raise_exceptions_for_missing_entries=False
        )
        return json.loads(Path(path).read_bytes()) if path else {}

    config = stored("config.json")
    for_summaries = (config.get("task_specific_params") or {}).get("summarization", {})
    layers = (config, for_summaries, stored("generation_config.json"))
    return {key: value for layer in layers for key, value in layer.items() if value is not None}


def _decoding(settings: dict[str, Any], positions: int) -> Decoding:
    # Transformers' lengths count the start token, and its maximum counts EOS too.
    longest = settings.get("max_new_tokens", settings.get("max_length", Decoding.max_len_b + 2) - 1)
    return Decoding(
        beam=settings.get("num_beams", 1),
        min_len=max(settings.get("min_new_tokens", settings.get("min_length", 0) - 1), 0),
        max_len_b=min(longest, positions) - 1,
        lenpen=float(settings.get("length_penalty", 1.0)),
        no_repeat_ngram_size=settings.get("no_repeat_ngram_size", 0),
    )


def read_model(name: str) -> Checkpoint:
    profile = read_profile(name)
    with transformers_for(name) as transformers:
        model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, dtype="float32", trust_remote_code=False, output_loading_info=True
        )
    architecture = Architecture(
        **{ours: getattr(model.config, theirs) for ours, theirs in CONFIG_NAMES.items()}
    )
    weights = model.model.state_dict()
    del weights["shared.weight"]
    tied = (weights["decoder.embed_tokens.weight"], model.lm_head.weight)
    unsupported = {
        f"no weights for {min(report['missing_keys'], default='')}": report["missing_keys"],
        f"the activation {architecture.activation_fn}": architecture.activation_fn
        not in ACTIVATIONS,
        "a bias on its logits": model.final_logits_bias.any(),
        "untied embeddings": not all(weights[EMBEDDINGS].equal(other) for other in tied),
    }
    for feature, present in unsupported.items():
        if present:
            raise InputError(f"{name} has {feature}, which is not standard. Use another model.")
    if profile.original_ids:
        weights = pegasus.weights_for_fairseq(weights, profile.original_ids)
    return Checkpoint(architecture, profile, weights)
