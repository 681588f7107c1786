"""Small models and records, made on the spot."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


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
