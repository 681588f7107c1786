import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import shared_data, write_jsonl

from fairseq_factuality.metrics.rouge import _lcs_positions, rouge
from fairseq_factuality.text.stemming import stem


def test_rouge_by_hand():
    """Stems: "the cat be on the mat" against "the cat sit on a mat" ("sat" is too short to stem).

    4 of 6 words on each side, 1 of 5 bigrams (the cat), and an LCS of 4 (the cat on mat).
    """
    assert rouge("The cats were on the mat", "the cat sat on a mat.") == pytest.approx(
        (100 * 4 / 6, 100 * 1 / 5, 100 * 4 / 6)
    )


def test_rouge_l_unites_sentences():
    """Lin's example: the union of w1 w2 and w1 w3 w5 is 4 of 5 reference and 10 summary words."""
    assert rouge("w1 w2 w6 w7 w8\nw1 w3 w8 w9 w5", "w1 w2 w3 w4 w5")[2] == pytest.approx(800 / 15)


def plain_lcs_positions(a, b):
    table = Counter()
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            table[i, j] = (
                table[i - 1, j - 1] + 1 if x == y else max(table[i - 1, j], table[i, j - 1])
            )
    positions, i, j = [], len(a) - 1, len(b) - 1
    while i >= 0 and j >= 0:
        if a[i] == b[j]:
            positions.append(i)
            i, j = i - 1, j - 1
        elif table[i - 1, j] >= table[i, j - 1]:
            i -= 1
        else:
            j -= 1
    return positions


@given(*[st.lists(st.sampled_from("abcd"), max_size=70)] * 2)
def test_bit_parallel_lcs_equals_the_table(a, b):
    assert _lcs_positions(a, b) == plain_lcs_positions(a, b)


def test_stems():
    stems = {"ponies": "poni", "hopping": "hop", "filing": "file", "relational": "relat"}
    stems |= {"went": "go", "was": "was", "accidentally": "accid", "controlled": "control"}
    assert {word: stem(word) for word in stems} == stems


def test_published_rouge_of_brio(cli, tmp_path):
    references = shared_data("rouge/brio_xsum.target").read_text().splitlines()
    data = write_jsonl(tmp_path / "d.jsonl", [{"source": "-", "target": r} for r in references])
    run = cli(f"score {shared_data('rouge/brio_xsum.hypo')} --data {data} --metrics rouge --json")
    published = {"rouge1": 49.07, "rouge2": 25.59, "rougeL": 40.40}
    assert json.loads(run.out)["scores"] == pytest.approx(published, abs=0.02)


@pytest.fixture
def data(tmp_path):
    source = "Angela Merkel flew to Paris with five aides."
    rows = [{"id": i, "source": source, "target": "Merkel went to Paris."} for i in range(3)]
    return write_jsonl(tmp_path / "data.jsonl", rows)


def test_entity_support_by_hand(cli, tmp_path, data):
    """2 of 3 (Berlin is made up), no entity, and nothing said: (66.67 + 100 + 0) / 3."""
    summaries = {"2": "", "0": "Angela Merkel took 5 aides to Berlin.", "1": "She flew away."}
    outputs = write_jsonl(
        tmp_path / "o.jsonl", [{"id": i, "summary": s} for i, s in summaries.items()]
    )
    result = json.loads(cli(f"score {outputs} --data {data} --metrics entity --json").out)
    assert result["scores"] == {"entity": 55.56, "entities_per_summary": 1.0}
    assert "en_core_web_sm" in result["signatures"]["entity"]


@pytest.mark.parametrize(
    ("ids", "cause"), [([0, 1], "lacks 1"), ([0, 1, 2, 3], "not in the data"), ([0, "0"], "twice")]
)
def test_mismatched_outputs_are_refused(cli, tmp_path, data, ids, cause):
    outputs = write_jsonl(tmp_path / "o.jsonl", [{"id": i, "summary": "a"} for i in ids])
    assert cause in cli(f"score {outputs} --data {data}", check=False).error


def test_plain_text_outputs_need_one_line_each(cli, tmp_path, data):
    (tmp_path / "o.txt").write_text("Merkel went to Paris.\n" * 3)
    assert re.search(r"rougeL +100.00", cli(f"score {tmp_path}/o.txt --data {data}").out)
    (tmp_path / "o.txt").write_text("a\nb\n")
    assert "2 lines" in cli(f"score {tmp_path}/o.txt --data {data}", check=False).error
