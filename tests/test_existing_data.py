"""The CLIFF authors' layouts, and the published annotation sets."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import read_jsonl, shared_data

from fairseq_factuality.corpus.detokenize import restore_article, restore_summary
from fairseq_factuality.corpus.record import Span


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name.replace("_", ".", 1).replace("_index", ".index")).write_text(
            "".join(f"{line}\n" for line in lines)
        )


@pytest.fixture
def imported(cli, tmp_path):
    def run(arguments):
        result = cli(f"import-data {arguments} -o {tmp_path}/out.jsonl")
        return read_jsonl(tmp_path / "out.jsonl"), result.err

    return run


def test_the_original_layout(cli, imported, tmp_path):
    raw, made = tmp_path / "xsum_raw", tmp_path / "xsum_synthetic"
    write(raw, validation_source=["A", "B"], validation_target=["a", "b"])
    write(made / "positive_bt_filter", valid_combine_target=["a", "b2", "b"], valid_other=[0, 1, 1])
    write(made / "negative_swapent", valid_raw_target=["a", "x"], valid_other=["0\t-1", "0\t4"])
    files = f"{raw}/validation.source {raw}/validation.target"
    (first, second), report = imported(files)
    assert first["negatives"] == [{"text": "x", "origin": "swapent"}] and "positives" not in first
    assert second["positives"] == [{"text": "b2", "origin": "backtranslation"}]
    assert "1  samples that are empty or marked -1" in report
    write(made / "negative_swapent", valid_other=[0, 2])
    assert "valid.other, line 2" in cli(f"import-data {files} -o {tmp_path}/o", check=False).error


def test_the_newer_layout(imported, tmp_path):
    write(
        tmp_path,
        train_source=["A", "B"],
        train_positive=["b", "a2", "a"],
        train_positive_index=["1 2", "0"],
        train_negative=["y"],
        train_negative_index=["", "0"],
    )
    assert imported(f"{tmp_path}/train.source")[0] == [
        {"id": "0", "source": "A", "target": "a", "positives": ["a2"]},
        {"id": "1", "source": "B", "target": "b", "negatives": ["y"]},
    ]


@pytest.mark.parametrize(
    ("tokenized", "article", "restored"),
    [
        ("a three - way tie for £ 1.5 m", "A", "a three-way tie for £1.5m"),
        ("it ended - at 5 m deep", "it ended - at 5 m", "it ended - at 5 m deep"),
        ('the " Full House " ( new ) show', "A", 'the "Full House" (new) show'),
        ("called a' traitor' by the fans' club", "A", "called a 'traitor' by the fans' club"),
        ("the icc met obama. he left", "So Obama saw the ICC.", "The ICC met Obama. He left"),
        ("obama left", "obama did", "obama left"),
    ],
)
def test_tokenization_and_case_are_undone(tokenized, article, restored):
    assert restore_summary(tokenized, [], article)[0].lower() == restored.lower()
    assert restored.islower() or restore_summary(tokenized, [], article)[0] == restored


def test_only_a_tokenized_article_is_changed():
    assert restore_article("-LRB- CNN -RRB- He said `` it 's so , '' twice .") == (
        '(CNN) He said "it\'s so," twice.'
    )
    assert restore_article("It ended - at last.\nSo.") == "It ended - at last.\nSo."


WORDS = st.sampled_from(
    ["a", "İs", "ß", "-", "£", "5", "m", '"', "'", "fans'", "(", ")", ",", "'s"]
)


@given(st.lists(WORDS, min_size=1, max_size=12), st.data())
def test_a_span_keeps_its_characters(words, data):
    index, text = data.draw(st.integers(0, len(words) - 1)), " ".join(words)
    start = len(" ".join([*words[:index], ""]))
    span = Span(start, start + len(words[index]), "extrinsic")
    restored, (moved,) = restore_summary(text, [span], "An article, 5m İs")
    assert restored[moved.start : moved.end].lower() == words[index].lower()


def test_quoted_spans_are_placed_or_counted(imported, tmp_path):
    rows = [
        ("a 3 - 1 win in Leeds", "['extrinsic-NP']", "['3 - 1', 'Leeds']"),
        ("a win and a win", "['intrinsic-NP']", "['win']"),
        ("a win", "['entire_sent']", "[['very bad']]"),
        ("a draw", "correct", ""),
    ]
    with (tmp_path / "set.csv").open("w", newline="") as file:
        header = "dataset origin id doc cut summ error_type annotated_span".split()  # noqa: SIM905
        csv.writer(file).writerows(
            [header, *(("CLIFF", "xsum", 7, "An article", "val", *r) for r in rows)]
        )
    (record,), report = imported(f"{tmp_path}/set.csv")
    first, *unusable, clean = record["annotated"]
    assert [first["text"][a:b] for a, b, _ in first["spans"]] == ["3-1", "Leeds"]
    assert all("spans" not in summary and summary["has_error"] for summary in unusable)
    assert clean["spans"] == []
    assert (
        "1  spans that match several places" in report and "1  spans that match nothing" in report
    )


def test_entfa_labels(cli, imported, tmp_path):
    labels = ["Non-hallucinated", "Factual Hallucination", "Non-factual Hallucination"]
    entities = [
        {"start": 2 * i, "end": 2 * i + 1, "ent": "XYZ"[i], "label": labels[i]} for i in range(3)
    ]
    item = {"source": "An article", "reference": "r", "prediction": "X Y Z", "entities": entities}
    (tmp_path / "e.json").write_text(json.dumps([item]))
    (record,), _ = imported(f"{tmp_path}/e.json")
    assert record["annotated"][0]["spans"] == [[2, 3, "world_knowledge"], [4, 5, "extrinsic"]]
    (tmp_path / "e.json").write_text(json.dumps([item | {"prediction": "Q"}]))
    assert "item 1" in cli(f"import-data {tmp_path}/e.json -o {tmp_path}/o", check=False).error


def test_the_published_sets_give_gold_factuals_950(imported):
    files = " ".join(map(str, sorted(shared_data("annotations").iterdir())))
    records, report = imported(f"{files} --corpus xsum --system bart")
    summaries = [summary for record in records for summary in record["annotated"]]
    unusable = sum("spans" not in summary for summary in summaries)
    assert len(summaries) == 950 and 0 < unusable < 25
    assert f"{unusable}  annotated summaries, unusable" in report
    assert sum("three - way" in summary["text"] for summary in summaries) == 0
