from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_factuality.errors import InputError
from fairseq_factuality.text.entities import Entity, EntityFinder
from fairseq_factuality.text.matching import Evidence, may_be_same
from fairseq_factuality.text.numbers import find_numbers
from fairseq_factuality.text.profile import Profile
from fairseq_factuality.text.sentences import split_sentences
from fairseq_factuality.text.subwords import UNK


def entity(text, type_):
    return Entity(0, len(text), text, type_)


@pytest.fixture(scope="module")
def subwords(tiny):
    return Profile.load(tiny.imported).subwords


@given(st.lists(st.text() | st.sampled_from(["</s>", "<s>", "<mask>", "<pad>"])).map("".join))
def test_any_text_stays_text(subwords, text):
    (ids,) = subwords.encode([text])
    assert all(UNK < id_ < subwords.symbols.index("<mask>") for id_ in ids)
    assert subwords.decode(ids) == text.strip()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("five, 5th and Fifth", [{5}, {5}, {5}]),
        ("£1.5m or 1.5 million or 1,500,000", [{1_500_000}] * 3),
        ("the 100m final", [{100, 100_000_000}]),
        ("two hundred and twenty-one", [{221}]),
        ("nineteen thousand five hundred, a dozen", [{19_500}, {12}]),
        ("won 3-1 in 2019,20 times", [{3}, {1}, {2019}, {20}]),
        ("someone often tends", []),
    ],
)
def test_numbers_are_read(text, values):
    assert [n.readings for n in find_numbers(text)] == [set(map(Decimal, v)) for v in values]


@pytest.mark.parametrize(
    ("type_", "a", "b", "same"),
    [
        ("PERSON", "Barack Obama", "Mr Obama", True),
        ("PERSON", "Zoë", "Zoe Ball", True),
        ("PERSON", "Mr Smith", "Mr Jones", False),
        ("ORG", "NHS", "National Health Service", True),
        ("GPE", "U.S.", "America", True),
        ("GPE", "Britain", "UK", True),
        ("GPE", "Leeds", "York", False),
        ("NORP", "Syrians", "Syrian", True),
        ("CARDINAL", "5", "five", True),
        ("CARDINAL", "more than 100", "120", True),
        ("CARDINAL", "100", "120", False),
        ("MONEY", "£1.5m", "£1,480,000", True),
        ("DOSE", "5 mg", "10 mg", False),
        ("DATE", "2015", "2016", False),
        ("DATE", "two years", "three years", False),
    ],
)
def test_aliases(type_, a, b, same):
    assert may_be_same(entity(a, type_), entity(b, type_)) is same
    assert may_be_same(entity(b, type_), entity(a, type_)) is same


@pytest.mark.parametrize(
    ("type_", "text", "supported"),
    [
        ("PERSON", "Obama", True),
        ("PERSON", "Barack Obama", False),
        ("ORG", "NHS", True),
        ("GPE", "Scotland", True),
        ("NORP", "Syrian", True),
        ("GPE", "US", False),
        ("GPE", "Leed", False),
        ("CARDINAL", "5", True),
        ("CARDINAL", "15", False),
        ("MONEY", "£2 million", True),
        ("DATE", "3 March", True),
        ("DATE", "3 April", False),
    ],
)
def test_support(type_, text, supported):
    article = (
        "Mr Obama told us on March 3 that five Scottish doctors of the National Health Service "
        "had taken £2m from Leedsford to Syria."
    )
    assert Evidence(article).supports(entity(text, type_)) is supported


def test_term_lists_add_types(tmp_path):
    (tmp_path / "drugs").write_bytes(b"\xef\xbb\xbfMetformin\r\n\r\ninsulin glargine\r\n")
    finder = EntityFinder(term_files=[("DRUG", tmp_path / "drugs")])
    (found,) = finder.find(["She takes metformin and Insulin Glargine."])
    assert [(e.text, e.type) for e in found] == [
        ("metformin", "DRUG"),
        ("Insulin Glargine", "DRUG"),
    ]


def test_an_unknown_pipeline_or_type_gets_a_remedy():
    with pytest.raises(InputError, match="spacy download no_such_pipeline"):
        list(EntityFinder("no_such_pipeline").find(["a"]))
    with pytest.raises(InputError, match="--terms DRUG=FILE"):
        list(EntityFinder(extra_types=["DRUG"]).find(["a"]))


def test_sentences():
    text = 'Mr. Lee of the U.S. Navy left. "Why?" She knew\nit cost 1.5m . that is all'
    expected = [
        "Mr. Lee of the U.S. Navy left.",
        '"Why?"',
        "She knew",
        "it cost 1.5m .",
        "that is all",
    ]
    assert split_sentences(text) == expected
