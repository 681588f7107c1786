"""The strategy that trains a model on its own beam, where the reference is unsupported."""

import pytest
from support.samples import demo_records, read_jsonl, write_jsonl

from fairseq_factuality.augment.retarget import best_target, punctuated_like
from fairseq_factuality.generation import summarize

ARTICLE = "Rooney scores twice in London."
REFERENCE = "Rooney scored twice in rainy Paris"
BEAMS = ["Rooney scored in Paris", "Rooney scored in the London"]


@pytest.mark.parametrize(
    ("cost", "expected"),
    [(0, REFERENCE), (19, REFERENCE), (21, BEAMS[0]), (25, BEAMS[0]), (26, BEAMS[1])],
)
def test_the_choice_by_hand(cost, expected):
    """ROUGE-L is 100, 80 and 54.5, less the cost of 2, 1 and 0 words. "The" is no content word."""
    assert best_target(REFERENCE, BEAMS, ARTICLE, cost) == expected


@pytest.mark.parametrize(
    ("reference", "beam", "expected"),
    [
        ('He won\r\n\nShe said: "Why?"\nIt ended ', "It is.", 'He won. She said: "Why?" It ended.'),
        ("He won\nIt ended", "It is.\nIt was.", "He won\nIt ended"),
        ("He won\nIt ended", "It is", "He won\nIt ended"),
        ("A headline", "It is.", "A headline"),
    ],
)
def test_lines_become_sentences_only_for_a_model_that_writes_them(reference, beam, expected):
    assert punctuated_like(reference, [beam]) == expected


def test_a_reference_with_spans_is_not_punctuated(cli, tmp_path):
    lines = "Rooney scores\nIn London"
    targets = [lines, {"text": lines, "spans": []}]
    records = [{"id": i, "source": ARTICLE, "target": target} for i, target in enumerate(targets)]
    beams = [{"id": i, "rank": 0, "text": "It is.", "score": 0, "tokens": []} for i in range(2)]
    data, dump = (
        write_jsonl(tmp_path / "d.jsonl", records),
        write_jsonl(tmp_path / "b.jsonl", beams),
    )
    cli(f"augment {data} --strategy retarget --dump {dump} -o {tmp_path}/o.jsonl")
    prose = {"text": "Rooney scores. In London.", "origin": "retarget", "replaces": lines}
    assert [r["target"] for r in read_jsonl(tmp_path / "o.jsonl")] == [prose, targets[1]]


def test_the_reference_is_kept_and_a_second_run_starts_from_it(cli, tmp_path):
    target = {"text": REFERENCE, "spans": [[29, 34, "extrinsic"]], "by": "an editor"}
    data = write_jsonl(tmp_path / "d.jsonl", [{"id": 1, "source": ARTICLE, "target": target}])
    beams = [
        {"id": 1, "rank": rank, "text": text, "score": -rank, "tokens": []}
        for rank, text in enumerate(["...", *BEAMS])
    ]
    flags = f"--strategy retarget --dump {write_jsonl(tmp_path / 'beams.jsonl', beams)}"
    run = cli(f"augment {data} {flags} --novel-word-cost 200 -o {tmp_path}/a.jsonl")
    assert "1  retarget: references replaced by a beam" in run.err
    assert read_jsonl(tmp_path / "a.jsonl")[0]["target"] == {
        "text": BEAMS[1],
        "origin": "retarget",
        "replaces": target,
    }
    cli(f"augment {tmp_path}/a.jsonl {flags} --novel-word-cost 0 -o {tmp_path}/b.jsonl")
    assert read_jsonl(tmp_path / "b.jsonl")[0]["target"] == target


def test_strategies_share_one_search_of_each_chunk(cli, fluent, tmp_path, monkeypatch):
    records = [{"source": record["source"], "target": "It was."} for record in demo_records()[:4]]
    data = write_jsonl(tmp_path / "d.jsonl", records)
    flags = f"--model {fluent} --max-len-b 30 --chunk-size 2 --cpu"
    cli(f"augment {data} --strategy outputs {flags} -o {tmp_path}/alone.jsonl")
    searches, search = [], summarize.search
    monkeypatch.setattr(summarize, "search", lambda *args: searches.append(1) or search(*args))
    cli(f"augment {data} --strategy retarget,outputs {flags} -o {tmp_path}/both.jsonl")
    alone, both = (
        [record["annotated"][-1]["text"] for record in read_jsonl(tmp_path / name)]
        for name in ("alone.jsonl", "both.jsonl")
    )
    assert len(searches) == 2 and both == alone and alone[:2] != alone[2:]
