import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import read_jsonl, write_jsonl

from fairseq_factuality.corpus.reader import read_records, write_records
from fairseq_factuality.corpus.record import SPAN_LABELS, Record, Span, Summary, with_plain_spaces

texts = st.text(min_size=1).map(with_plain_spaces).filter(str.strip)


@st.composite
def summaries(draw):
    text = draw(texts)
    start = draw(st.integers(0, len(text) - 1))
    span = Span(start, draw(st.integers(start + 1, len(text))), draw(st.sampled_from(SPAN_LABELS)))
    scores = st.dictionaries(texts, st.floats(-9, 9), max_size=2)
    return Summary(
        text, draw(st.none() | texts), draw(st.sampled_from([None, [], [span]])), draw(scores)
    )


lists = st.lists(summaries(), max_size=2)


@given(
    st.builds(Record, texts | st.integers(), texts, st.none() | summaries(), lists, lists, lists)
)
def test_a_record_survives_a_round_trip_on_one_line(tmp_path_factory, record):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    write_records([record], path)
    assert list(read_records(path)) == [record]
    assert len(read_jsonl(path)) == 1


def test_unknown_keys_pass_through_and_a_missing_id_is_the_position(cli, tmp_path):
    rows = [{"source": "A", "url": [1]}, {"source": "B", "target": {"text": "b", "by": "me"}}]
    cli(f"import-data {write_jsonl(tmp_path / 'in.jsonl', rows)} -o {tmp_path}/out.jsonl")
    assert read_jsonl(tmp_path / "out.jsonl") == [{"id": "0"} | rows[0], {"id": "1"} | rows[1]]


def test_usual_key_names_are_found_and_others_can_be_given(cli, tmp_path):
    out = tmp_path / "out.jsonl"
    path = write_jsonl(tmp_path / "a.jsonl", [{"ID": 7, "Article": "A", "highlights": "a"}])
    cli(f"import-data {path} -o {out}")
    assert read_jsonl(out) == [{"id": 7, "source": "A", "target": "a"}]
    path = write_jsonl(tmp_path / "b.jsonl", [{"source": "BBC", "body": "A", "tldr": "a"}])
    cli(f"import-data {path} --source-key body --target-key tldr -o {out}")
    assert read_jsonl(out) == [{"id": "0", "source": "A", "target": "a", "original_source": "BBC"}]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ["", "\n", "\n\n\n"])
def test_only_line_feeds_end_an_article(cli, tmp_path, ending, last):
    articles = ["one\rstill\x0cone", "two\x85still\u2028two"]
    (tmp_path / "a").write_bytes(("\ufeff" + ending.join(articles) + last).encode())
    (tmp_path / "b").write_text("1\n2\n")
    cli(f"import-data {tmp_path}/a {tmp_path}/b -o {tmp_path}/out")
    pairs = [(row["source"], row["target"]) for row in read_jsonl(tmp_path / "out")]
    assert pairs == list(zip(articles, "12", strict=True))


def test_unequal_line_counts_are_refused(cli, tmp_path):
    (tmp_path / "a").write_text("1\n2\n3\n")
    (tmp_path / "b").write_text("1\n2\n")
    error = cli(f"import-data {tmp_path}/a {tmp_path}/b -o {tmp_path}/out", check=False).error
    assert "3 lines" in error and "has 2" in error


def test_empty_texts_are_left_out_only_on_request(cli, tmp_path):
    (tmp_path / "a").write_text("1\n\n3\n")
    (tmp_path / "b").write_text("1\n2\n3\n")
    command = f"import-data {tmp_path}/a {tmp_path}/b -o {tmp_path}/out"
    assert "line 2" in cli(command, check=False).error
    assert "1  records with an empty text" in cli(f"{command} --skip-empty").err
    assert [row["id"] for row in read_jsonl(tmp_path / "out")] == ["0", "2"]


def with_negative(negative):
    return json.dumps({"source": "A", "negatives": [negative]}).encode()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"source": ', "not JSON"),
        (b'["A"]', "not a JSON object"),
        (b'{"source": "caf\xe9"}', "not UTF-8"),
        (b'{"source": "\\ud83d"}', "half of a character"),
        (b'{"body": "A"}', "--source-key"),
        (b'{"text": "A", "article": "B"}', "could be the source"),
        (b'{"source": "BBC", "article": "It rained."}', "could be the source"),
        pytest.param(b'{"source": ' + b"[" * 100_000, "limits", id="deep"),
        pytest.param(b'{"source": "A", "target": "%s"}' % (b"a" * 20_001), "20,000", id="long"),
        pytest.param(b"a" * (33 << 20), "over 32 MB", id="huge"),
        (b'{"source": ["A"]}', "of type list"),
        (b'{"source": "A", "target": " "}', '"target" is empty'),
        (b'{"source": "A", "id": 1}', "used twice"),
        (b'{"source": "A", "id": 1.5}', "whole number"),
        (b'{"source": "A", "negatives": "B"}', "not a list"),
        (with_negative({"text": "abc", "spans": [[1, 4, "intrinsic"]]}), "not inside"),
        (with_negative({"text": "abc", "spans": [[1, 2, "wrong"]]}), "world_knowledge"),
        (with_negative({"text": "abc", "scores": {"m": "high"}}), "finite number"),
    ],
)
def test_a_bad_line_is_named_and_the_old_output_stays(cli, tmp_path, line, cause):
    path, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    path.write_bytes(b'{"id": "1", "source": "A"}\n\n' + line)
    out.write_text("earlier")
    error = cli(f"import-data {path} -o {out}", check=False).error
    assert f"{path}, line 3: " in error and cause in error
    assert out.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {path, out}


def test_no_command_overwrites_its_input(cli, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"source": "A"}])
    (tmp_path / "link").symlink_to(path)
    for command in ("import-data", "augment --strategy swapent", "summarize --model m"):
        assert "overwrite" in cli(f"{command} {path} -o {tmp_path}/link", check=False).error
    assert read_jsonl(path) == [{"source": "A"}]
