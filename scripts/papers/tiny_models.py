"""Tiny random models of each kind that the scripts need, for smoke runs and for the tests.

Usage: tiny_models.py FOLDER. Their tokenizers are trained on the bundled articles.
"""

import json
import sys
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
_SUMMAC_BINS = 23
_ARTICLES = Path(__file__).parents[2] / "demo" / "train.jsonl"


def _texts() -> list[str]:
    records = map(json.loads, _ARTICLES.read_bytes().splitlines())
    return [record[key] for record in records for key in ("source", "target")]


def _sizes(positions: int) -> dict[str, Any]:
    sizes = {"d_model": 32, "max_position_embeddings": positions, "init_std": 0.2}
    for side, heads in (("encoder", 2), ("decoder", 4)):
        sizes |= {f"{side}_layers": 2, f"{side}_ffn_dim": 48, f"{side}_attention_heads": heads}
    return sizes


def save_tiny_bart(
    folder: Path, *, tokens: int = 700, seed: int = 0, forced_bos: int | None = 0, **settings: Any
) -> Path:
    """Its outputs depend on its input."""
    trainer = ByteLevelBPETokenizer()
    trainer.train_from_iterator(_texts(), tokens, special_tokens=SPECIALS, show_progress=False)
    bpe = json.loads(trainer.to_str())["model"]
    vocabulary = bpe["vocab"] | {"<mask>": len(bpe["vocab"])}
    merges = [tuple(pair) for pair in bpe["merges"]]
    transformers.BartTokenizer(vocab=vocabulary, merges=merges).save_pretrained(folder)
    torch.manual_seed(seed)
    config = transformers.BartConfig(**{"vocab_size": len(vocabulary)} | _sizes(160) | settings)
    model = transformers.BartForConditionalGeneration(config)
    model.generation_config.update(
        num_beams=3, min_length=6, max_length=22, no_repeat_ngram_size=2, length_penalty=1.5
    )
    model.generation_config.forced_bos_token_id = forced_bos
    model.save_pretrained(folder)
    return folder


def save_tiny_pegasus(folder: Path) -> Path:
    """With only a sentencepiece file for its tokenizer."""
    folder.mkdir(exist_ok=True)
    with (folder / "spiece.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(_texts()),
            model_writer=file,
            vocab_size=500,
            user_defined_symbols=["<n>"],
            pad_id=0,
            eos_id=1,
            unk_id=2,
            bos_id=-1,
            minloglevel=2,
        )
    torch.manual_seed(0)
    config = transformers.PegasusConfig(
        activation_function="relu", scale_embedding=True, vocab_size=603, **_sizes(200)
    )
    model = transformers.PegasusForConditionalGeneration(config)
    model.generation_config.update(num_beams=3, max_length=16, no_repeat_ngram_size=2)
    model.save_pretrained(folder)
    return folder


def save_tiny_roberta(
    folder: Path,
    tokenizer: Any,
    kind: str = "RobertaForSequenceClassification",
    labels: tuple[str, ...] = ("neutral", "REFUTES", "SUPPORTS"),
    seed: int = 0,
    positions: int = 150,
) -> Any:
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=positions + 2,
        initializer_range=0.2,
        id2label=dict(enumerate(labels)),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    torch.manual_seed(seed)
    model = getattr(transformers, kind)(config).eval().requires_grad_(False)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def main(folder: Path) -> None:
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(save_tiny_bart(folder / "bart"))
    save_tiny_pegasus(folder / "pegasus")
    save_tiny_bart(folder / "writer", forced_bos=None)
    save_tiny_roberta(folder / "classifier", tokenizer, positions=512)
    for name, head in (("reader", "QuestionAnswering"), ("filler", "MaskedLM")):
        save_tiny_roberta(folder / name, tokenizer, f"RobertaFor{head}", ("a", "b"), positions=512)
    layers = {"mlp": torch.nn.Linear(_SUMMAC_BINS, 1), "layer_final": torch.nn.Linear(3, 2)}
    torch.save(torch.nn.ModuleDict(layers).state_dict(), folder / "conv.bin")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
