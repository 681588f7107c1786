"""What the papers' other rows need: subsets, reranking, the corrector, and published tables."""

import json

import pytest
from support.samples import ROOT, demo_records, read_jsonl, write_jsonl

from fairseq_factuality.augment import build_strategy
from fairseq_factuality.augment.base import augment
from fairseq_factuality.augment.options import StrategyOptions
from fairseq_factuality.corpus.record import Record, Summary
from fairseq_factuality.evaluation import evaluate
from fairseq_factuality.generation.articles import Articles
from fairseq_factuality.generation.summarize import search, summarize
from fairseq_factuality.metrics.engines.arcs import ArcClassifier
from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import load_model

TRAIN, TEST = ROOT / "demo/train.jsonl", ROOT / "demo/test.jsonl"


def mangled(record):
    """As an annotation set may hold it: lowercased, tokenized, cut short and with boilerplate."""
    text = record["source"].lower().replace(",", " ,").replace(".", " .")
    return {"id": f"x{record['id']}", "source": f"share this with email {text[:-30]}"}


def test_articles_are_excluded_and_given_references_by_their_text(cli, tmp_path):
    records = demo_records()
    copies = write_jsonl(tmp_path / "c.jsonl", [*map(mangled, records[3:6]), {"source": "Other."}])
    assert "3  excluded" in cli(f"select {TRAIN} --exclude {copies} -o {tmp_path}/o.jsonl").err
    assert read_jsonl(tmp_path / "o.jsonl") == records[:3] + records[6:]
    assert (
        "1  with no" in cli(f"select {copies} --references-from {TRAIN} -o {tmp_path}/o.jsonl").err
    )
    found = [record["target"] for record in read_jsonl(tmp_path / "o.jsonl")]
    assert found == [record["target"] for record in records[3:6]]
    assert (
        "no record" in cli(f"select {TRAIN} --exclude {TRAIN} -o {tmp_path}/n", check=False).error
    )


def test_a_sample_follows_the_seed_and_keeps_the_order(cli, tmp_path):
    def ids(data, seed):
        assert (
            "26  outside"
            in cli(f"select {data} --sample 10 --seed {seed} -o {tmp_path}/o.jsonl").err
        )
        return [record["id"] for record in read_jsonl(tmp_path / "o.jsonl")]

    backwards = write_jsonl(tmp_path / "b.jsonl", demo_records()[::-1])
    assert ids(backwards, 1)[::-1] == ids(TRAIN, 1) != ids(TRAIN, 2)


def test_only_checked_references_can_be_clean(cli, tmp_path):
    spans = ([], [[0, 1, "extrinsic"]], [[0, 1, "world_knowledge"]])
    rows = [{"source": "a", "target": {"text": "b", "spans": own}} for own in spans]
    cli(f"select {write_jsonl(tmp_path / 'd.jsonl', rows)} --clean -o {tmp_path}/o.jsonl")
    assert [record["id"] for record in read_jsonl(tmp_path / "o.jsonl")] == ["0", "2"]
    assert "not been checked" in cli(f"select {TRAIN} --clean -o {tmp_path}/o", check=False).error


def test_samples_of_several_files_are_joined_by_id(cli, tmp_path):
    rows = [{"id": n, "source": f"s{n}", "negatives": ["old"]} for n in range(2)]
    data = write_jsonl(tmp_path / "d.jsonl", rows)
    a = write_jsonl(
        tmp_path / "a.jsonl", [r | {"negatives": ["old", r["source"]]} for r in rows[::-1]]
    )
    b = write_jsonl(tmp_path / "b.jsonl", [row | {"positives": ["p"]} for row in rows])
    command = f"merge --samples {a} {b} --data {data} -o {tmp_path}/o.jsonl"
    cli(command)
    expected = [r | {"positives": ["p"], "negatives": ["old", r["source"]]} for r in rows]
    assert read_jsonl(tmp_path / "o.jsonl") == expected
    write_jsonl(b, [row | {"source": "another"} for row in rows])
    assert "b.jsonl does not have this article" in cli(command, check=False).error


def test_reranking_keeps_the_best_scored_beam(cli, fluent, tmp_path):
    cli(f"summarize {TEST} --model {fluent} --rerank rouge --cpu -o {tmp_path}/o.jsonl")
    records, moved = demo_records("test"), 0
    beams = search(Articles([r["source"] for r in records], load_model(str(fluent), CPU)))
    for record, own, output in zip(records, beams, read_jsonl(tmp_path / "o.jsonl"), strict=True):
        texts, size = [beam.text for beam in own], len(own)
        scores = evaluate(texts, [""] * size, [record["target"]] * size, metrics=["rouge"])
        best = max(range(size), key=scores.per_example["rouge1"].__getitem__)
        assert output["summary"] == texts[best]
        moved += best > 0
    assert moved


def test_a_corrector_learns_from_and_reads_the_same_layout(cli, fluent, tmp_path):
    cli(f"augment {TEST} --strategy corruption -o {tmp_path}/a.jsonl")
    cli(f"corrector-data {tmp_path}/a.jsonl --clean-share 0 -o {tmp_path}/c.jsonl")
    drafts, examples = [], read_jsonl(tmp_path / "c.jsonl")
    for record, example in zip(read_jsonl(tmp_path / "a.jsonl"), examples, strict=True):
        draft, article = example["source"].split(" ||| ")
        assert (article, example["target"]) == (record["source"], record["target"])
        assert draft in ([n["text"] for n in record.get("negatives", [])] or [record["target"]])
        assert all(n["original"] == record["target"] for n in record.get("negatives", []))
        drafts.append({"id": record["id"], "summary": draft})
    given = write_jsonl(tmp_path / "d.jsonl", drafts[::-1])
    cli(f"summarize {TEST} --model {fluent} --correct {given} --cpu -o {tmp_path}/o.jsonl")
    expected = summarize([e["source"] for e in examples], load_model(str(fluent), CPU))
    assert [output["summary"] for output in read_jsonl(tmp_path / "o.jsonl")] == expected
    assert "no draft" in cli(f"corrector-data {TEST} -o {tmp_path}/n.jsonl", check=False).error


def test_both_words_of_a_non_factual_arc_are_marked(monkeypatch):
    text = "Police arrested a tall man."

    def factual(_, items):
        return [[0.2 if text[:child].endswith("tall") else 0.9 for child, _ in i[2]] for i in items]

    monkeypatch.setattr(ArcClassifier, "factual", factual)
    record = Record(0, "An article.", Summary(text))
    augment([record], [build_strategy("arcs", StrategyOptions(metric_models={"dae": "any"}))])
    assert [text[start:end] for start, end, _ in record.target.spans] == ["tall", "man"]


def test_filter_curves_by_hand(cli, tmp_path):
    pairs = [("It rained. We left.", "We left.", 9), ("Sam went to London.", "No one went out.", 5)]
    rows = [{"source": a, "target": {"text": s, "scores": {"nli": n}}} for a, s, n in pairs]
    data = write_jsonl(tmp_path / "d.jsonl", rows)
    out = cli(f"filter-curves nli={data} --top 1 2 --plot {tmp_path}/p.png").out
    one, two = ([cell.strip() for cell in line.split("|")[2:-1]] for line in out.splitlines()[2:])
    assert one == ["1", "2.00", "0.00", "4.00", "0.00", "100.00"]
    assert (two[1], two[4], two[5]) == ("3.00", "1.00", "62.50")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def layout(tmp_path):
    rows = ["part,row,rougeL,old|new", "x,base,30.5,", "x,A_B,-,7", "x,absent,1,2", "y,base,3,4"]
    (tmp_path / "layout.csv").write_text("\n".join(rows))
    return tmp_path / "layout.csv"


def test_results_stand_beside_published_figures(cli, layout, tmp_path):
    def result(mean, p=None):
        return {"mean": mean, "low": mean - 1, "high": mean + 1, "p": p}

    systems = {
        "base": {"rougeL": result(20), "new": result(5.0), "length": result(9.0)},
        "A_B": {"rougeL": result(21), "new": result(8.0, 0.001), "length": result(8.0, 0.01)},
    }
    signatures = {"rougeL": "rouge", "new": "new|variant", "length": "guards"}
    found = {"systems": systems, "signatures": signatures, "method": "Tested.", "alpha": 0.005}
    (tmp_path / "r.json").write_text(json.dumps(found))
    out = cli(f"tabulate {layout} x={tmp_path}/r.json -o {tmp_path}/t.md --missing none").out
    header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in out.split("\n")[:5])
    assert header == ["x", "rougeL", "new†", "length"]
    assert rows[1:] == [
        ["A_B", "", r"8.00* (7.0, 9.0) \[7]", "8.00 (7.0, 9.0)"],
        ["absent", r"none \[1]", r"none \[2]", ""],
    ]
    assert "not comparable" in out and "new|variant" in out and "| y" not in out
    assert r"new\dag{}" in (tmp_path / "t.tex").read_text()


def test_a_table_with_no_results_invents_none(cli, layout, tmp_path):
    assert cli(f"tabulate {layout} -o {tmp_path}/t.md").out.count("not run") == 7
    assert (
        "not the --json"
        in cli(
            f"tabulate {layout} x={write_jsonl(tmp_path / 'r.json', [{}])} -o {tmp_path}/t.md",
            check=False,
        ).error
    )
