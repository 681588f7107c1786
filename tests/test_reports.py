"""`compare`, its page, `meta-eval` and human studies."""

import csv
import json
import math
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.samples import read_jsonl, write_jsonl

from fairseq_factuality.evaluation import compare_systems
from fairseq_factuality.reports.meta_evaluation import best_threshold
from fairseq_factuality.reports.significance import bootstrap_interval, randomization_p
from fairseq_factuality.reports.tables import as_latex, as_markdown
from fairseq_factuality.studies.results import _agreement

ARTICLE = "Angela Merkel flew to Paris with five aides."
MARKUP = '<script>document.title = "ran"</script><img src=x onerror="document.title = 1">'
TRUE, HALF = "Angela Merkel flew to Paris.", "Angela Merkel flew to Berlin."
FALSE, FORMULA = "She flew to Berlin.", f"=so {TRUE}"


def test_randomization_equals_the_exact_test():
    random = np.random.default_rng(0)
    system, baseline = random.normal(0.5, 1, (12, 1)), random.normal(0, 1, (12, 1))
    exact = stats.permutation_test(
        (system[:, 0], baseline[:, 0]), lambda a, b: (a - b).mean(), permutation_type="samples"
    )
    assert randomization_p(system, baseline, 20_000, 1) == pytest.approx([exact.pvalue], abs=0.01)
    assert randomization_p(system, system, 99, 1) == [1]


def test_the_interval_equals_scipys_and_passes_over_gaps():
    values = np.random.default_rng(0).exponential(size=200)
    theirs = stats.bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    with_gaps = np.concatenate([values, [math.nan] * 3])[:, None]
    assert bootstrap_interval(with_gaps, 9999, 1)[:, 0] == pytest.approx(theirs, abs=0.01)


@pytest.fixture
def systems(tmp_path):
    """Eight articles. The second system is right on all of them."""
    records = [{"id": f"a{i}", "source": ARTICLE, "target": TRUE} for i in range(8)]
    base = [HALF, FALSE, f"{HALF} {MARKUP}", *[HALF] * 5]
    write_jsonl(
        tmp_path / "base.jsonl", [{"id": f"a{i}", "summary": s} for i, s in enumerate(base)]
    )
    tokens = [{"start": 0, "end": 1, "prob": 0.1}, {"start": 1, "end": 6, "prob": 0.9}]
    dump = [
        {"id": f"a{i}", "rank": rank, "text": text, "score": 0, "tokens": tokens}
        for i in range(8)
        for rank, text in enumerate([TRUE if i else FORMULA, FALSE])
    ]
    write_jsonl(tmp_path / "ours.jsonl", dump)
    data = write_jsonl(tmp_path / "data.jsonl", records)
    return f"{tmp_path}/base.jsonl {tmp_path}/ours.jsonl --data {data}"


def test_compare_by_hand(cli, systems, tmp_path):
    """Only 2 of the 256 ways to swap eight pairs are as extreme as a win on each."""
    files = f"--csv {tmp_path}/t.csv --latex {tmp_path}/t.tex"
    run = cli(f"compare {systems} --metrics rouge,entity --json {files}")
    found = json.loads(run.out)["systems"]
    assert found["ours"]["rouge1"]["p"] == pytest.approx(2 / 256, abs=0.003)
    assert found["base"]["rouge1"]["p"] is None
    assert found["ours"]["entity"]["change"] == pytest.approx(
        found["ours"]["entity"]["mean"] - found["base"]["entity"]["mean"], abs=1e-3
    )
    assert list(found["base"])[-4:] == [
        "length",
        "entities_per_summary",
        "extractiveness",
        "repetition",
    ]
    assert r"entities\_per\_summary" in (tmp_path / "t.tex").read_text()
    rows = list(csv.DictReader((tmp_path / "t.csv").open()))
    assert float(rows[0]["mean"]) == found["base"]["rouge1"]["mean"]
    assert "* (" in cli(f"compare {systems} --metrics rouge").out


def test_the_same_from_python():
    found = compare_systems({"a": [HALF] * 3, "b": [TRUE] * 3}, [ARTICLE] * 3, metrics=["entity"])
    assert found.results["b"]["entity"][:4] == (100, 100, 100, 50)


def test_cells_stay_text():
    rows = [["system"], [r"<b>|\input{x} 5%"]]
    assert r"\<b>\|\\input{x} 5%" in as_markdown(rows)
    assert r"\textless{}b\textgreater{}\textbar{}\textbackslash{}input\{x\} 5\%" in as_latex(rows)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(cli, systems, tmp_path):
    from playwright.sync_api import sync_playwright

    cli(f"compare {systems} --metrics rouge,entity --html {tmp_path}/report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())

        def order():
            return page.locator("article > div > small").all_text_contents()

        assert page.title() == "Factuality report" and len(requests) == 1
        assert MARKUP in page.locator("article[data-index='2'] section").first.text_content()
        assert page.locator("img").evaluate("image => image.naturalWidth") > 0
        assert order()[0] == "a1"
        assert page.locator("article .unsupported").first.text_content() == "Berlin"
        assert page.locator("article .doubted").first.get_attribute("title") == "p = 0.1"
        page.select_option("#score", label="rouge1")
        assert order()[0] == "a2"
        page.select_option("#system", label="ours")
        assert order()[0] == "a0"
        page.select_option("#score", value="")
        assert order() == [f"a{i}" for i in range(8)]


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1), st.booleans())
def test_no_threshold_beats_the_best(pairs, balanced):
    scores, factual = map(np.array, zip(*pairs, strict=True))

    def accuracy(threshold):
        right = (scores > threshold) == factual
        return sum(
            right[g].sum() / (max(g.sum(), 1) if balanced else 1) for g in (factual, ~factual)
        )

    best = best_threshold(scores, factual, balanced=balanced)
    assert accuracy(best) == pytest.approx(max(map(accuracy, range(-1, 6))))


@pytest.fixture
def annotated(tmp_path):
    def summary(text, wrong, cut):
        return {"text": text, "spans": [[0, 2, "extrinsic"]] * wrong, "cut": cut}

    tuning = [summary(TRUE, 0, "val"), summary(HALF, 1, "val")]
    testing = [summary(*pair, "test") for pair in ((TRUE, 0), (HALF, 0), (HALF, 1), (FALSE, 1))]
    return write_jsonl(tmp_path / "a.jsonl", [{"source": ARTICLE, "annotated": tuning + testing}])


def test_meta_eval_by_hand(cli, annotated):
    """Right ones score 100 and 50, and wrong ones 50 and 0: 3.5 of 4 pairs are in order."""
    (row,) = json.loads(cli(f"meta-eval {annotated} --metrics entity --json").out)
    assert (row["threshold"], row["auc"], row["balanced_accuracy"]) == (50, 87.5, 75)
    assert row["r_error_count"] == pytest.approx(-50 / math.sqrt(5000 * 1), abs=1e-4)
    # The error rates are 0, 0, 1/5 and 1/4.
    assert row["r_error_rate"] == pytest.approx(-12.5 / math.sqrt(5000 * 0.051875), abs=1e-4)


def test_fc_accuracy_and_scores_for_each_example(cli, annotated, tmp_path):
    data = write_jsonl(tmp_path / "d.jsonl", [{"source": ARTICLE}] * 4)
    (tmp_path / "o.txt").write_text("\n".join([TRUE, HALF, FALSE, TRUE]))
    flags = f"--metrics entity --threshold-from {annotated} --per-example {tmp_path}/each.jsonl"
    assert "repetition" in cli(f"score {tmp_path}/o.txt --data {data} {flags}").out
    assert [row["entity_fc_accuracy"] for row in read_jsonl(tmp_path / "each.jsonl")] == [
        100,
        0,
        0,
        100,
    ]


def fill_in(sheet, path, answer, separator=","):
    header, *rows = csv.reader(sheet.open(encoding="utf-8-sig", newline=""))
    with path.open("w", newline="") as file:
        filled = [row[: len(row) - len(answer(row))] + answer(row) for row in rows]
        csv.writer(file, delimiter=separator).writerows([["Judge 1"], header, [], *filled])
    return path


def test_a_pairwise_study(cli, systems, tmp_path):
    sheet = tmp_path / "sheet.csv"
    cli(f"export-study {systems} -o {sheet}")
    assert "exists" in cli(f"export-study {systems} -o {sheet}", check=False).error
    _, *rows = csv.reader(sheet.open(encoding="utf-8-sig", newline=""))
    assert "base" not in sheet.read_text() and "ours" not in sheet.read_text()
    assert {"Paris" in row[2] for row in rows} == {True, False}
    assert any(f"'{FORMULA}" in row for row in rows)

    def sharp(row):
        errors = ["none" if "Paris" in text else "Extrinsic" for text in row[2:4]]
        return ["Y", "yes", "tie", "A " if "Paris" in row[2] else "b", *errors, "substitution"]

    first, second = (
        fill_in(sheet, tmp_path / "1.csv", sharp),
        fill_in(sheet, tmp_path / "2.csv", lambda _: ["tie", "tie", "", "", ""], ";"),
    )
    read = f"read-study {first} {second} --key {tmp_path}/sheet.key.json"
    found = json.loads(cli(f"{read} --json").out)
    assert found["systems"]["ours"]["factuality"] == {
        "win": 50,
        "tie": 50,
        "lose": 0,
        "judgments": 16,
    }
    assert found["systems"]["base"]["errors"]["extrinsic"] == 100
    assert found["systems"]["base"]["world knowledge"]["yes"] == 100
    assert found["systems"]["ours"]["correction"]["substitution"] == 100
    assert (found["agreement"]["factuality"]["fleiss_kappa"], found["unanswered"]) == (-1, 40)
    assert "krippendorff_alpha" in cli(read).out
    fill_in(sheet, second, lambda _: ["maybe"])
    assert '"maybe" does not answer' in cli(read, check=False).error


def test_a_yes_or_no_study(cli, systems, tmp_path):
    cli(f"export-study {systems} --design yesno --articles 3 -o {tmp_path}/s.csv")
    read = f"read-study --key {tmp_path}/s.key.json --json"
    assert "no judgment" in cli(f"{read} {tmp_path}/s.csv", check=False).error
    filled = fill_in(
        tmp_path / "s.csv", tmp_path / "1.csv", lambda row: ["Y" if "Paris" in row[2] else "no", ""]
    )
    found = json.loads(cli(f"{read} {filled}").out)["systems"]
    assert (found["base"]["factual"]["yes"], found["ours"]["factual"]) == (
        0,
        {"yes": 100, "no": 0, "judgments": 3},
    )


def test_agreement_by_hand():
    """Two judges agree on 3 of 4 items, and say yes 5 times of 8.

    Kappa is (3/4 - 34/64) / (1 - 34/64), and alpha is 1 - 7 * 1 / (5 * 3).
    """
    found = _agreement(np.array([[2, 0], [2, 0], [1, 1], [0, 2]]), judges=2)
    assert found == pytest.approx({"fleiss_kappa": 14 / 30, "krippendorff_alpha": 8 / 15})
