"""Small models and records, made on the spot."""

import json
from pathlib import Path

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer

ROOT = Path(__file__).parents[2]
SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the public data at {path}")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def demo_records(split="train"):
    return read_jsonl(ROOT / "demo" / f"{split}.jsonl")


def grouped_records(count=12):
    """Records with 0 to 2 positives and 0 to 6 negatives, in every combination that matters."""
    records = demo_records()[:count]
    for i, record in enumerate(records):
        words = record["target"].split()
        record["positives"] = [f"{lead} {record['target']}" for lead in ("Today", "So")[: i % 3]]
        record["negatives"] = []
        for n in range([3, 0, 6, 1][i % 4]):
            start = len(" ".join(words[: n + 1])) + 1
            text = " ".join([*words[: n + 1], "Zog", *words[n + 2 :]])
            origin = "swapent" if n % 2 == 0 else "other"
            spans = [[start, start + 3, "extrinsic"]]
            record["negatives"].append({"text": text, "origin": origin, "spans": spans})
    return records


def marked_records():
    """Those again, with spans in references and in annotated outputs, and with some scores."""
    records = grouped_records()
    for i, record in enumerate(records):
        text = record["target"]
        record["target"] = {"text": text, "spans": [[0, 2, "unverified"]] * (i % 2)}
        record["annotated"] = [
            {"text": f"Zog and {text}", "spans": [[0, 3, label]], "scores": {"nli": n / 4}}
            for n, label in enumerate(["intrinsic", "world_knowledge"][: 1 + i % 2])
        ]
    del records[1]["annotated"][0]["spans"]
    return records


def train_bpe(size):
    bpe = ByteLevelBPETokenizer()
    texts = [record[key] for record in demo_records() for key in ("source", "target")]
    bpe.train_from_iterator(texts, size, special_tokens=SPECIALS, show_progress=False)
    return json.loads(bpe.to_str())["model"]


def save_tiny_bart(folder, *, tokens=700, seed=0, forced_bos=0, **settings):
    """A random Transformers BART whose outputs depend on its input."""
    import transformers

    bpe = train_bpe(tokens)
    vocabulary = bpe["vocab"] | {"<mask>": len(bpe["vocab"])}
    merges = [tuple(pair) for pair in bpe["merges"]]
    transformers.BartTokenizer(vocab=vocabulary, merges=merges).save_pretrained(folder)
    sizes = {"d_model": 32, "max_position_embeddings": 160, "init_std": 0.2}
    for side, heads in (("encoder", 2), ("decoder", 4)):
        sizes |= {f"{side}_layers": 2, f"{side}_ffn_dim": 48, f"{side}_attention_heads": heads}
    torch.manual_seed(seed)
    config = transformers.BartConfig(**{"vocab_size": len(vocabulary)} | sizes | settings)
    model = transformers.BartForConditionalGeneration(config)
    model.generation_config.update(
        num_beams=3, min_length=6, max_length=22, no_repeat_ngram_size=2, length_penalty=1.5
    )
    model.generation_config.forced_bos_token_id = forced_bos
    model.save_pretrained(folder)
    return folder


def save_tiny_pegasus(folder):
    """A random Transformers PEGASUS, with only a sentencepiece file for its tokenizer."""
    import sentencepiece
    import transformers

    folder.mkdir()
    texts = [record[key] for record in demo_records() for key in ("source", "target")]
    with (folder / "spiece.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=file,
            vocab_size=500,
            user_defined_symbols=["<n>"],
            **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "minloglevel": 2},
        )
    sizes = {"d_model": 32, "max_position_embeddings": 200, "init_std": 0.2, "vocab_size": 603}
    for side in ("encoder", "decoder"):
        sizes |= {f"{side}_layers": 2, f"{side}_ffn_dim": 48, f"{side}_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.PegasusConfig(activation_function="relu", scale_embedding=True, **sizes)
    model = transformers.PegasusForConditionalGeneration(config)
    model.generation_config.update(num_beams=3, max_length=16, no_repeat_ngram_size=2)
    model.save_pretrained(folder)
    return folder
