"""Users' own files, in every format and as they really save them."""

import csv
import datetime
import gzip
import io
import json
import sys

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support.samples import read_jsonl, write_jsonl

from fairseq_factuality.corpus.reader import read_records
from fairseq_factuality.errors import InputError

ROWS = [
    {
        "Id": "a",
        "Article": '"Yes," Zoë said; it\x0cwas\x85so\u2028and </s>.',
        "Highlights": "One\nTwo",
    },
    {"Id": "b", "Article": "Tab\tand, comma", "Highlights": "=1+1"},
]
CLEAN = [{"id": r["Id"], "source": r["Article"], "target": r["Highlights"]} for r in ROWS]


def table(separator, rows=ROWS, above=(), end="\n"):
    text = io.StringIO()
    lines = [*above, list(rows[0]), *(row.values() for row in rows), [""] * 3]
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(lines)
    return text.getvalue().encode()


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


LINES = "\r\n\r\n".join(map(json.dumps, ROWS)).encode()
BOM = b"\xef\xbb\xbf"
FILES = {
    "lines.jsonl": BOM + LINES,
    "lines.jsonl.gz": gzip.compress(LINES),
    "lines.txt": LINES,
    "array.json": BOM + json.dumps(ROWS, indent=1).encode(),
    "array.JSON.gz": gzip.compress(json.dumps(ROWS).encode()),
    "commas.csv": table(","),
    "excel.csv": BOM + table(";", above=[["My corpus, 2026"], []], end="\r\n"),
    "tabs.tsv": table("\t").rstrip(b"\t\n"),
    "tabs.txt": table("\t"),
    "table.parquet": as_parquet(ROWS),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_clean_result_to_every_command(cli, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    cli(f"import-data {tmp_path / name} -o {tmp_path}/out.jsonl")
    assert read_jsonl(tmp_path / "out.jsonl") == CLEAN
    outputs = [{"id": "b", "summary": "1 1"}, {"id": "a", "summary": "Two\nOne"}]
    path = write_jsonl(tmp_path / "o", outputs)
    run = cli(f"score {path} --data {tmp_path / name} --metrics rouge --json")
    assert json.loads(run.out)["scores"]["rougeL"] == 100  # which needs both newlines


def test_data_sets(cli, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    datasets.DatasetDict(train=datasets.Dataset.from_list(ROWS)).save_to_disk(tmp_path / "saved")
    (tmp_path / "repository").mkdir()
    write_jsonl(tmp_path / "repository/train.jsonl", ROWS)
    out = f"-o {tmp_path}/out.jsonl"
    for name in (f"{tmp_path}/saved/train", f"hf:{tmp_path}/repository:train"):
        cli(f"import-data {name} {out}")
        assert read_jsonl(tmp_path / "out.jsonl") == CLEAN
    assert "saved/train" in cli(f"import-data {tmp_path}/saved {out}", check=False).error
    assert "SPLIT" in cli(f"import-data hf:{tmp_path}/repository:dev {out}", check=False).error
    monkeypatch.setitem(sys.modules, "datasets", None)
    assert (
        "Install the extra" in cli(f"import-data {tmp_path}/saved/train {out}", check=False).error
    )


def records_of(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return [record.to_json() for record in read_records(tmp_path / name)]


def test_preference_pairs_dates_and_lists_in_cells(cli, tmp_path):
    expected = [{"id": "0", "source": "A", "target": "a", "negatives": ["b"]}]
    assert records_of(tmp_path, "p.csv", b"prompt,chosen,rejected\nA,a,b") == expected
    assert records_of(tmp_path, "n.csv", b',text,summary,negatives\n7,A,a,"[""b""]"') == expected
    (tmp_path / "d.parquet").write_bytes(
        as_parquet([{"text": "A", "on": datetime.date(2026, 1, 2)}])
    )
    cli(f"import-data {tmp_path}/d.parquet -o {tmp_path}/out.jsonl.gz")
    assert (
        json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()))["on"] == "2026-01-02"
    )


def test_old_mac_line_ends_in_a_table_and_no_break_spaces(tmp_path):
    records = records_of(tmp_path, "m.csv", "text,summary\rIt\xa0is,a\rB,b\r".encode())
    assert [record["source"] for record in records] == ["It is", "B"]


def test_a_tsv_without_quoting_keeps_its_quotes(tmp_path):
    content = b'text\tsummary\n"No," he said.\ta\n"Open\tb\nthe end"\tc\n'
    assert [r["source"] for r in records_of(tmp_path, "t.tsv", content)] == [
        '"No," he said.',
        '"Open',
        'the end"',
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"text,summary\nIt rained, hard,a\n", "line 2: this row has text outside"),
        ("a.csv", b'text,summary\nA,a\n"Open,b\nB,c\n', "line 3: this row is malformed"),
        ("a.csv", b"text,summary\nA\rB,a\n", "line 2: this row is malformed"),
        ("a.csv", b"text,summary\nA\n", '"target" is empty'),
        ("a.csv", b"text,summary,text\nA,a,B\n", 'two columns are "text"'),
        ("a.csv", b"body,gist\nA,a\n", "--source-key"),
        ("a.csv", "text,summary\nA,a\n".encode("utf-16"), "not UTF-8"),
        ("a.txt", "A\nB\n".encode("utf-16-le"), "NUL bytes"),
        ("a.txt", b"One\rTwo\r", "bare carriage return"),
        ("a.json", b'[{"text": "A"}, ', "not one JSON array"),
        ("a.json", b'["A"]', "item 1"),
        ("a.jsonl.gz", gzip.compress(LINES)[:-9], "not whole gzip"),
        ("a.parquet", b"PAR1", "not whole Parquet"),
    ],
    ids=range(13),
)
def test_an_ambiguous_or_damaged_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=name) as refusal:
        records_of(tmp_path, name, content)
    assert cause in str(refusal.value)


@given(
    st.sampled_from(sorted(FILES)),
    st.lists(st.tuples(st.integers(0, 9999), st.binary(max_size=3)), max_size=3),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, name, edits):
    content = bytearray(FILES[name])
    for place, new in edits:
        content[place % len(content) : place % len(content) + 1] = new
    try:
        records = records_of(tmp_path_factory.getbasetemp(), name, bytes(content))
    except InputError as error:
        assert name in str(error)
    else:
        assert all(record["source"].strip() for record in records)


texts = (
    st.text(st.characters(exclude_characters="\r\0\ufeff\xa0\u202f", codec="utf-8"), min_size=1)
    .map(str.strip)
    .filter(bool)
)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(tmp_path_factory, pairs, separator):
    rows = [{"id": f"r{i}", "source": a, "target": b} for i, (a, b) in enumerate(pairs)]
    assert records_of(tmp_path_factory.getbasetemp(), "any.csv", table(separator, rows)) == rows
