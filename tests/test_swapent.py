import pytest
from support.samples import demo_records, read_jsonl, write_jsonl


@pytest.fixture
def swap(cli, tmp_path):
    def run(records, flags=""):
        path = write_jsonl(tmp_path / "in.jsonl", records)
        cli(f"augment {path} --strategy swapent -o {tmp_path}/out.jsonl {flags}")
        return read_jsonl(tmp_path / "out.jsonl")

    return run


def test_one_negative_for_each_entity_and_never_an_alias(swap):
    source = (
        "Barack Obama met Angela Merkel in Berlin. Mr Obama brought 5 gifts from Paris. "
        "Obama was given 12 books."
    )
    record = {"source": source, "target": "Barack Obama took five gifts to Berlin."}
    for made in swap([record] * 6):
        assert made["negatives"] == [
            {"text": text, "origin": "swapent", "spans": [[start, end, "intrinsic"]]}
            for text, start, end in [
                ("Angela Merkel took five gifts to Berlin.", 0, 13),
                ("Barack Obama took 12 gifts to Berlin.", 18, 20),
                ("Barack Obama took five gifts to Paris.", 32, 37),
            ]
        ]


def test_a_span_holds_words_of_the_article_and_the_rest_is_unchanged(swap):
    negatives = [(r, n) for r in swap(demo_records()) for n in r.get("negatives", [])]
    assert len(negatives) > 30
    for record, negative in negatives:
        text, ((start, end, _),) = negative["text"], negative["spans"]
        assert text != record["target"]
        assert text[start:end].lower() in record["source"].lower()
        assert record["target"].startswith(text[:start]) and record["target"].endswith(text[end:])


def test_results_follow_the_seed_and_not_the_order(swap):
    records = demo_records()
    first = swap(records)
    assert swap(records[::-1]) == first[::-1]
    assert swap(first) == first
    assert swap(records, "--seed 2") != first


def test_a_bound_is_never_swapped_for_one_that_it_implies(swap):
    source = "It has 100 staff, 250 vans and 900 shops."
    for made in swap([{"source": source, "target": "Its vans exceed 250 in number."}] * 6):
        assert [negative["text"] for negative in made["negatives"]] == [
            "Its vans exceed 900 in number."
        ]


def test_terms_are_swapped(swap, tmp_path):
    (tmp_path / "drugs").write_text("aspirin\nwarfarin\n")
    record = {"source": "She stopped warfarin and began aspirin.", "target": "She takes aspirin."}
    (made,) = swap([record], f"--terms DRUG={tmp_path}/drugs")
    assert [negative["text"] for negative in made["negatives"]] == ["She takes warfarin."]
