import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import read_jsonl, shared_data, write_jsonl

from fairseq_factuality.evaluation import evaluate
from fairseq_factuality.metrics.rouge import _lcs_positions, rouge, sentences_of
from fairseq_factuality.text.sentences import split_sentences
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
    hypotheses, references = (shared_data(f"rouge/brio_xsum.{end}") for end in ("hypo", "target"))
    run = cli(f"score {hypotheses} --references {references} --json")
    published = {"rouge1": 49.07, "rouge2": 25.59, "rougeL": 40.40}
    assert json.loads(run.out)["scores"] == pytest.approx(published, abs=0.02)


def test_raw_text_scores_as_its_ptb_tokens_do():
    raw = "He can't (or cannot) pay £1.5m. Why not? Mr. Lee won't say\nThe end"
    ptb = "He ca n't -LRB- or can not -RRB- pay # 1.5 m . Why not ? Mr. Lee wo n't say . The end"
    assert rouge(raw.replace("5m", "5 m"), ptb) == (100, 100, 100)
    assert sentences_of(raw)[1:] == sentences_of(ptb)[1:]


def perl_can_read_xml():
    return (
        shutil.which("perl") and not subprocess.run(["perl", "-MXML::Parser", "-e", "1"]).returncode
    )


@pytest.mark.skipif(not perl_can_read_xml(), reason="needs Perl with XML::Parser")
def test_each_score_equals_the_perl_scripts(tmp_path):
    """An article's first three sentences against its highlights."""
    from rouge_metric import perl_cmd

    records = read_jsonl(shared_data("cnndm/test.jsonl"))
    pairs = [("\n".join(split_sentences(r["source"])[:3]), r["target"]) for r in records]
    shutil.copy(Path(perl_cmd.ROUGE_DATA_HOME, "smart_common_words.txt"), tmp_path)
    for part in ("noun", "adv", "verb", "adj"):  # left alone, it would take the disk's order
        shutil.copy(Path(perl_cmd.ROUGE_WORDNET_DIR, f"{part}.exc"), tmp_path / f"list.{part}")
        build = ["perl", perl_cmd.ROUGE_BUILD_DB_SCRIPT, ".", part, "WordNet-2.0.exc.db"]
        subprocess.run(build, cwd=tmp_path, check=True)
    config = ""
    for index, pair in enumerate(pairs):
        for side, text in zip("sr", pair, strict=True):
            (tmp_path / f"{side}{index}").write_text("\n".join(map(" ".join, sentences_of(text))))
        config += f"{tmp_path}/s{index} {tmp_path}/r{index}\n"
    (tmp_path / "config").write_text(config)
    flags = f"-e {tmp_path} -n 2 -m -d -r 10 -z SPL {tmp_path}/config"
    output = subprocess.check_output(["perl", perl_cmd.ROUGE_EXEC, *flags.split()], text=True)
    theirs = re.findall(r"ROUGE-([12L]) Eval (\d+)\.\S+ .* F:([\d.]+)", output)
    assert len(theirs) == 3 * len(pairs)
    for kind, number, value in theirs:
        ours = rouge(*pairs[int(number) - 1])["12L".index(kind)]
        assert ours == pytest.approx(100 * float(value), abs=0.002)


def test_guards_by_hand():
    """5 of its 7 bigrams are in the article, and 1 of its 6 trigrams is a repeat."""
    found = evaluate(["a b c x a b c d"], ["A b, c d."], metrics=["guards"]).means
    assert found == pytest.approx({"length": 8, "extractiveness": 500 / 7, "repetition": 100 / 6})


def test_files2rouge_gets_tokenized_files_in_its_own_order(cli, tmp_path, monkeypatch):
    """A stand-in program, which answers only if it is given what the real one expects."""
    program = tmp_path / "files2rouge"
    program.write_text(
        '#!/bin/sh\ngrep -qx "one lrb two rrb . three" "$1" && grep -qx "four" "$2" || exit 1\n'
        'for n in 1 2 L; do echo "1 ROUGE-$n Average_F: 0.25 (95%-conf.int. 0 - 1)"; done\n'
    )
    program.chmod(0o755)
    (tmp_path / "r").write_text("One (two). Three\n")
    (tmp_path / "s").write_text("Four\n")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    run = cli(f"score {tmp_path}/s --references {tmp_path}/r --files2rouge --json")
    assert json.loads(run.out)["scores"]["files2rougeL"] == 25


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
    assert re.search(
        r"rougeL +100.00", cli(f"score {tmp_path}/o.txt --data {data} --metrics rouge").out
    )
    (tmp_path / "o.txt").write_text("a\nb\n")
    assert "2 lines" in cli(f"score {tmp_path}/o.txt --data {data}", check=False).error
