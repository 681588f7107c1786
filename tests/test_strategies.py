"""Each strategy's filter on texts made by hand, and each through the command."""

import json
import random
import re
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import demo_records, read_jsonl, write_jsonl
from thinc.api import Model

from fairseq_factuality.augment import build_strategy
from fairseq_factuality.augment.base import Work, augment
from fairseq_factuality.augment.fcsample import with_noise
from fairseq_factuality.augment.masking import _around
from fairseq_factuality.augment.options import StrategyOptions
from fairseq_factuality.augment.paraphrase import fault_in
from fairseq_factuality.augment.rewriting import Entities, Relations
from fairseq_factuality.corpus.record import Record, Span, Summary
from fairseq_factuality.errors import InputError
from fairseq_factuality.text.entities import EntityFinder
from fairseq_factuality.text.parsers import stanza_words
from fairseq_factuality.text.relations import RelationFinder
from fairseq_factuality.text.synonyms import Synonyms

ARTICLE = (
    "Angela Merkel bought a house in Berlin for £2m. She said that she was glad of the garden."
)
REFERENCE = "Angela Merkel bought a house in Berlin."


@pytest.fixture(scope="module")
def finder():
    return EntityFinder()


@pytest.fixture(scope="module")
def wordnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnet")
    for part in ("noun", "adj", "adv"):
        (folder / f"data.{part}").write_text("  1 a licence\n")
    (folder / "data.verb").write_text("00000001 40 v 02 buy 0 Purchase(p) 0 000 | to pay for\n")
    return str(folder)


@pytest.fixture
def run(cli, tmp_path):
    def command(records, flags):
        path = write_jsonl(tmp_path / "in.jsonl", records)
        cli(f"augment {path} -o {tmp_path}/out.jsonl --strategy {flags}")
        return read_jsonl(tmp_path / "out.jsonl")

    return command


def in_spans(summary):
    return [summary["text"][start:end] for start, end, _ in summary["spans"]]


def novel(anchor, text):
    work = Work(Record("a", ARTICLE, Summary(REFERENCE)), "test", 1)
    return [text[start:end] for start, end, _ in anchor.novelties([(work, text)])[0]]


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("Angela Merkel bought a house in Paris.", ["Paris"]),
        ("Merkel paid £2 million for a house.", []),
        ("Merkel paid a price of £2m.", []),
        ("Merkel paid a price of £3m.", ["£3m"]),
        ("Helmut Merkel bought a house.", ["Helmut Merkel"]),
    ],
)
def test_a_new_entity(finder, text, new):
    assert novel(Entities(StrategyOptions(entities=finder)), text) == new


@pytest.mark.parametrize(
    ("text", "ours", "authors"),
    [
        ("Angela Merkel purchased a house.", False, False),
        ("Angela Merkel sold a house.", False, True),
        ("Angela Merkel met Barack Obama.", True, True),
    ],
)
def test_a_new_relation(finder, wordnet, text, ours, authors):
    for expected, lenient in ((ours, False), (authors, True)):
        options = StrategyOptions(entities=finder, wordnet=wordnet, authors_filters=lenient)
        assert bool(novel(Relations(options), text)) is expected


def test_wordnet_is_read_from_a_folder_or_nltks_zip(wordnet, tmp_path):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for part in ("noun", "verb", "adj", "adv"):
            archive.write(f"{wordnet}/data.{part}", f"wordnet/data.{part}")
    for place in (wordnet, f"{tmp_path}/wordnet.zip"):
        assert Synonyms(place).of("buy") == {"buy", "purchase"}
    assert Synonyms("none").of("merkel") == {"merkel"}
    with pytest.raises(InputError, match="wordnet-base"):
        Synonyms(str(tmp_path)).of("buy")


def test_stanza_gives_the_relations_that_spacy_does(finder):
    from stanza.utils.conll import CoNLL

    text = "Rain fell. Angela Merkel lives in Berlin."
    rows = [
        ["Rain rain NOUN 2 nsubj", "fell fall VERB 0 root", ". . PUNCT 2 punct"],
        [
            *(
                "Angela Angela PROPN 3 nsubj",
                "Merkel Merkel PROPN 1 flat",
                "lives live VERB 0 root",
            ),
            *("in in ADP 5 case", "Berlin Berlin PROPN 3 obl", ". . PUNCT 3 punct"),
        ],
    ]
    places, conllu = re.finditer(r"\w+|\.", text), ""
    for sentence in rows:
        for number, (word, lemma, tag, head, label) in enumerate(map(str.split, sentence), start=1):
            misc = "start_char={}|end_char={}".format(*next(places).span())
            conllu += f"{number}\t{word}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t{misc}\n"
        conllu += "\n"

    class FromConllu:
        def parse(self, texts):
            return [stanza_words(CoNLL.conll2doc(input_str=conllu))]

    spacy = StrategyOptions(entities=finder, wordnet="none").relations
    for relations in (RelationFinder(finder, FromConllu(), Synonyms("none")), spacy):
        pairs = [(text[slice(*r.named[:2])], *r.other.lemmas) for r in relations.find([text])[0]]
        assert pairs == [("Angela Merkel", "live"), ("Berlin", "live")]


def test_masks_take_their_space_and_merge():
    text = "An owl found in Leeds is well."
    assert _around(text, ((7, 12), (16, 21))) == ["An owl", " in", " is well."]
    assert _around(text, ((0, 6), (7, 12))) == ["", " in Leeds is well."]


ORIGINAL = 'Tesco will not pay 150 million pounds on Monday for the "old farm" in Leeds.'


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("will not pay 150 million pounds", "won't be paying £150m", None),
        ("in Leeds", "in Leeds and Paris", "add an entity"),
        (" in Leeds", "", "lose an entity"),
        ("old farm", "ancient farm", "change a quotation"),
        ("150", "15", "change a number"),
        ("Monday", "Friday", "change a date"),
        ("pounds", "dollars", "change a currency"),
        ("will not", "will", "change a negation"),
    ],
)
def test_the_paraphrase_filter(finder, old, new, fault):
    text = ORIGINAL.replace(old, new)
    ours, theirs = finder.find([text, ORIGINAL])
    assert fault_in(text, ours, ORIGINAL, theirs) == fault


def test_each_sentence_takes_its_best_safe_candidate(finder):
    class Translator:
        def candidates(self, sentences, count):
            known = {
                "He paid 5 pounds": ["He paid $5", "He stole £5", "He spent 5 pounds", "He gave £5"]
            }
            return [known.get(sentence, [sentence]) for sentence in sentences]

    strategy = build_strategy("backtranslation", StrategyOptions(entities=finder))
    strategy.translator = Translator()
    strategy.options.entails = lambda pairs: [float("stole" not in premise) for premise, _ in pairs]
    records = [
        Record(1, "-", Summary("It rained\nHe paid 5 pounds")),
        Record(2, "-", Summary("No")),
    ]
    augment(records, [strategy])
    assert records[0].positives == [Summary("It rained\nHe spent 5 pounds", "backtranslation")]
    assert records[1].positives == []


@pytest.mark.hub
@pytest.mark.parametrize("translator", ["transformers", "nlpaug"])
def test_backtranslation_with_a_pretrained_model(run, translator):
    flags = f"backtranslation --model google/flan-t5-small --candidates 2 --translator {translator}"
    flags += " --metric-model cross-encoder/nli-MiniLM2-L6-H768"
    (made,) = run([{"source": "-", "target": "The house is very small."}], flags)
    assert sum(made["yields"]["backtranslation"].values()) > 0
    assert all(positive["text"] != made["target"] for positive in made.get("positives", []))


@pytest.mark.hub
def test_pretrained_bart_fills_in_new_entities(run):
    (made,) = run([{"source": ARTICLE, "target": REFERENCE}], "maskent --model facebook/bart-base")
    assert made["negatives"]
    for negative in made["negatives"]:
        assert all(words not in ARTICLE for words in in_spans(negative))


def dump_line(text, doubted, rank=0):
    words = re.finditer(r"\S+", text)
    tokens = [
        {"start": w.start(), "end": w.end(), "prob": 0.2 if w[0] in doubted else 0.22}
        for w in words
    ]
    return {"id": "0", "rank": rank, "text": text, "score": -1, "tokens": tokens}


def test_syslowcon_reads_the_first_token_of_names_and_numbers(run, tmp_path):
    lines = [
        dump_line("She met Barack Obama there.", ["Barack"]),
        dump_line("She saw Barack Obama there.", ["Obama", "saw"]),
        dump_line("She has 12 houses.", ["12"]),
        dump_line("It is a house in Berlin again.", ["Berlin"]),
        dump_line("Angela Merkel is glad.", ["Angela"]),
    ]
    flags = f"syslowcon --dump {write_jsonl(tmp_path / 'd.jsonl', lines)}"

    def kept(more):
        (made,) = run([{"source": ARTICLE, "target": REFERENCE}], f"{flags} {more}")
        return [words for negative in made.get("negatives", []) for words in in_spans(negative)]

    assert kept("") == ["Barack Obama", "12"]
    assert kept("--authors-filters") == ["Barack Obama", "12", "Berlin", "Angela Merkel"]
    assert kept("--threshold 0.2") == []


def test_mscl_keeps_the_worst_beam_with_its_score(run, tmp_path):
    texts = ["She lives in Berlin.", "She moved from Paris to Rome.", "She left Berlin for Rome."]
    dump = write_jsonl(tmp_path / "d.jsonl", [dump_line(t, [], n) for n, t in enumerate(texts)])
    (made,) = run([{"source": ARTICLE, "target": REFERENCE}], f"mscl --dump {dump} --metric entity")
    assert made["negatives"] == [{"text": texts[1], "origin": "mscl", "scores": {"entity": 0}}]
    assert made["target"]["scores"] == {"entity": 100}
    write_jsonl(dump, [dump_line(texts[0], [])])
    assert (
        "negatives"
        not in run(
            [{"source": ARTICLE, "target": REFERENCE}], f"mscl --dump {dump} --metric entity"
        )[0]
    )


def test_unsupported_spans_are_marked_in_references_and_outputs(run, tmp_path):
    outputs = write_jsonl(tmp_path / "o.jsonl", [{"id": 0, "summary": "She lives in Berlin."}])
    record = {"source": ARTICLE, "target": "She paid £9m in Paris.", "negatives": ["She is sad."]}
    record["annotated"] = [{"text": "She is in Rome.", "spans": []}]
    (made,) = run([record], f"outputs,unsupported --dump {outputs}")
    assert in_spans(made["target"]) == ["£9m", "Paris"]
    assert made["negatives"] == ["She is sad."]
    assert [(s["text"], s["spans"]) for s in made["annotated"]] == [
        ("She is in Rome.", []),
        ("She lives in Berlin.", []),
    ]


def test_fcsample_makes_each_kind_of_change(run):
    negatives = [
        n for r in run(demo_records(), "fcsample --noise 0") for n in r.get("negatives", [])
    ]
    assert Counter(n["change"] for n in negatives).keys() == {
        *("entity", "number", "date", "pronoun", "negation")
    }
    for negative in negatives:
        text, original, ((start, end, _),) = (
            negative["text"],
            negative["original"],
            negative["spans"],
        )
        assert text != original
        assert original.startswith(text[:start]) and original.endswith(text[end:])


@given(st.integers(0, 1000))
def test_noise_spares_the_error(seed):
    text = "one two three Zog five six seven."
    noisy = with_noise(Summary(text, spans=[Span(14, 17, "intrinsic")]), 1, random.Random(seed))
    assert noisy.text != text and noisy.text[slice(*noisy.spans[0][:2])] == "Zog"


def test_each_text_is_parsed_once_however_many_strategies_run(tiny, wordnet, monkeypatch):
    options = StrategyOptions(
        model=str(tiny.imported), infill_model=str(tiny.imported), wordnet=wordnet
    )
    seen, nlp = Counter(), options.entities.spacy.nlp
    names = {nlp.get_pipe(name).model.id: name for name in ("ner", "parser")}

    def predict(model, inputs, stock=Model.predict):
        if model.id in names:
            seen.update((names[model.id], document.text) for document in inputs)
        return stock(model, inputs)

    monkeypatch.setattr(Model, "predict", predict)
    records = [Record.from_json(row, 0) for row in demo_records()[:3]]
    strategies = ["swapent", "maskent", "regenrel", "fcsample", "unsupported"]
    augment(records, [build_strategy(name, options) for name in strategies])
    assert set(seen.values()) == {1}
    assert {("ner", records[0].source), ("parser", records[0].target.text)} <= seen.keys()


def test_filter_keeps_the_most_factual_in_their_order(cli, run, tmp_path):
    targets = ["She left Berlin for Rome.", "She lives in Berlin.", "She is in Rome.", REFERENCE]
    records = [{"source": ARTICLE, "target": target} for target in targets]
    path = write_jsonl(tmp_path / "all.jsonl", records)

    def kept(flags, path=path):
        cli(f"filter {path} --metric entity {flags} -o {tmp_path}/kept.jsonl")
        return [
            (r["id"], r["target"]["scores"]["entity"]) for r in read_jsonl(tmp_path / "kept.jsonl")
        ]

    assert kept("--top 3") == kept("--min 50") == [("0", 50), ("1", 100), ("3", 100)]
    run(records, "score --metric entity")
    assert kept("--top 1 --stored", tmp_path / "out.jsonl") == [("1", 100)]
    assert (
        "Drop --stored"
        in cli(f"filter {path} --metric entity --top 1 --stored -o {tmp_path}/k", check=False).error
    )


def test_stats_by_hand(cli, run, tmp_path):
    source = "Angela Merkel met Barack Obama."
    targets = ["Angela Merkel spoke in Berlin.", "They met."]
    run([{"source": source, "target": target} for target in targets], "swapent")
    found = json.loads(cli(f"stats {tmp_path}/out.jsonl --json").out)
    assert found["texts"]["target"] == {"count": 2, "min": 2, "mean": 3.5, "max": 5}
    assert found["texts"]["negatives/swapent"]["count"] == 1
    assert found["yields"]["swapent"]["yield, %"] == 50
    assert list(found["shares"].values()) == [50, 50, 0]
    assert "negatives/swapent" in cli(f"stats {tmp_path}/out.jsonl").out


def test_the_threshold_by_hand():
    from fairseq_factuality.reports.confidence import Confidences

    found = Confidences([0.05, 0.15, 0.3, 0.35, 1.0], [True, False, True, False, True])
    assert found.at(0.21) == pytest.approx((0.21, 50, 100 / 3, 40))
    assert found.best() == pytest.approx((0.31, 200 / 3, 200 / 3, 200 / 3))


def test_tuning_prints_a_threshold_and_draws(cli, tiny, marked, tmp_path):
    run = cli(
        f"tune-threshold {marked.records} --model {tiny.imported} --json --plot {tmp_path}/p.svg"
    )
    assert "17 summaries, 11 with an error" in run.err
    assert 0 < json.loads(run.out)["best"]["f1"] <= 100
    assert "proper nouns: first tokens" in (tmp_path / "p.svg").read_text()
