"""Each model-based metric worked by hand, over engines that give scripted outputs."""

import math
from types import SimpleNamespace

import pytest
import torch
from support.samples import shared_data

from fairseq_factuality.corpus.record import Record
from fairseq_factuality.errors import InputError
from fairseq_factuality.metrics import METRICS, build_metric, build_metrics
from fairseq_factuality.metrics.alignscore import chunks_of
from fairseq_factuality.metrics.base import MetricOptions
from fairseq_factuality.metrics.cloze import blank_score
from fairseq_factuality.metrics.engines.pairs import Verdict
from fairseq_factuality.metrics.engines.seq2seq import Written
from fairseq_factuality.metrics.engines.similarity import greedy_f1
from fairseq_factuality.metrics.minicheck import packed
from fairseq_factuality.metrics.nli import evidence_for
from fairseq_factuality.text.entities import EntityFinder

FINDER = EntityFinder()
ARTICLE = "Merkel went to Paris. She stayed a week."
SUMMARY = "Merkel went to Rome."


def scored(name, summary=SUMMARY, article=ARTICLE, models=None, **methods):
    """Each method takes one item, whichever engine it is asked of."""

    def batched(method):
        return lambda items, *_, **__: [method(item) for item in items]

    engine = SimpleNamespace(
        follows_instructions=False,
        config=SimpleNamespace(model_type="t5"),
        tokenizer=methods.pop("tokenizer", SimpleNamespace(eos_token="</s>")),
        **{name: batched(method) for name, method in methods.items()},
    )
    metric = build_metric(name, MetricOptions(FINDER, models=models or {}))
    metric.engine = lambda *_: engine
    return [values[0] for values in metric.score([summary], [Record(0, article)]).values()]


def by_sentence(pair):
    """Entailment and contradiction of each summary sentence by each article sentence."""
    premise, claim = pair
    table = {"MM": (0.6, 0.1), "SM": (0.2, 0.3), "MI": (0.1, 0.5), "SI": (0.9, 0.0)}
    return Verdict(*table[premise[0] + claim[0]])


TWO_CLAIMS = f"{SUMMARY} It was a week. Too short."


def test_summac_zs():
    """(0.6 - 0.3 + 0.9 - 0.5) / 2. A sentence of ten characters is passed over."""
    assert scored("summac_zs", TWO_CLAIMS, judge=by_sentence) == pytest.approx([35])


def test_summac_conv(tmp_path):
    """Bin 7 holds 0.6, and bin 8 holds 0.9. The sentences give 1 and 2, and their mean is 1.5."""
    weights = {"mlp.weight": torch.zeros(1, 23), "mlp.bias": torch.zeros(1)}
    weights["mlp.weight"][0, 7:9] = torch.tensor([1.0, 2.0])
    weights |= {
        "layer_final.weight": torch.eye(2, 3) * torch.tensor([0, 2, 0]),
        "layer_final.bias": torch.zeros(2),
    }
    torch.save(weights, tmp_path / "w.bin")
    found = scored(
        "summac_conv", TWO_CLAIMS, models={"weights": f"{tmp_path}/w.bin"}, judge=by_sentence
    )
    assert found == pytest.approx([100 / (1 + math.exp(-3))])


def test_summac_conv_with_the_authors_weights():
    models = {"weights": str(shared_data("summac/summac_conv_vitc_sent_perc_e.bin"))}
    for article, entailment, expected in ((SUMMARY, 0.992, 86.95), (f"{SUMMARY} " * 20, 0, 22.33)):
        found = scored(
            "summac_conv", SUMMARY, article, models, judge=lambda _, e=entailment: Verdict(e, 0)
        )
        assert found == pytest.approx([expected], abs=0.01)


def test_summac_conv_checks_what_it_downloads(tmp_path, monkeypatch):
    (tmp_path / "changed.bin").write_text("other")
    monkeypatch.setattr(
        "fairseq_factuality.metrics.summac._WEIGHTS_URL", (tmp_path / "changed.bin").as_uri()
    )
    metric = build_metric("summac_conv", MetricOptions(cache_dir=tmp_path / "cache"))
    with pytest.raises(InputError, match="has changed"):
        metric.score([SUMMARY], [Record(0, ARTICLE)])
    assert not list((tmp_path / "cache").iterdir())


def test_nli_and_its_evidence():
    assert scored("nli", f"{SUMMARY} It was a week.", judge=by_sentence) == pytest.approx([35])
    article = "Cats sleep. Dogs bark at cats. Owls hunt mice. Dogs bark loudly."
    assert evidence_for(["Dogs bark at owls"], article, budget=5) == [
        "Dogs bark at cats. Owls hunt mice."
    ]


def test_anli_and_factcc():
    assert scored("anli", judge=by_sentence) == pytest.approx([60, 90])
    assert scored("factcc", judge=by_sentence) == pytest.approx([60, 100])


def test_special_tokens_in_a_text_stay_text():
    seen = []
    scored("anli", "A </s> b", "C <mask> [SEP]", judge=lambda p: seen.extend(p) or Verdict(0, 0))
    assert seen == ["C < mask> [ SEP]", "A < /s> b"]


def test_alignscore():
    """With 400 words, each of the two sentences is a chunk: (max(0.6, 0.2) + max(0.1, 0.9)) / 2."""
    article = f"Merkel went{' far' * 200}. She stayed{' long' * 200}."
    assert scored("alignscore", f"{SUMMARY} It was.", article, judge=by_sentence) == pytest.approx(
        [75]
    )
    assert chunks_of(ARTICLE) == [ARTICLE]


def test_minicheck():
    article, prompts = f"Merkel went{' far' * 300}. She stayed{' long' * 300}.", []
    found = scored(
        "minicheck", SUMMARY, article, choose=lambda p: prompts.append(p) or len(prompts) / 4
    )
    assert found == [50]
    assert prompts[1].startswith("predict: She") and prompts[1].endswith(f"long.</s>{SUMMARY}")
    assert packed("Aa b. Cc.\nDd. Ee f.", lambda text: len(text.split()), 4) == [
        "Aa b. Cc.\nDd.",
        "Ee f.",
    ]


def test_dae():
    """Merkel and Rome both depend on went."""
    asked = []
    assert scored("dae", factual=lambda item: asked.extend(item[2]) or [0.9, 0.3]) == pytest.approx(
        [60, 0]
    )
    assert asked == [(6, 11), (19, 11)]


def test_cloze():
    def tokenizer(text, **_):
        return {"input_ids": text.split()}

    def fill(blank):
        return {"Merkel": ("merkel", 0.9), "Rome": ("Paris", 0.9)}[blank[1][blank[2] : blank[3]]]

    assert scored("cloze", fill=fill, tokenizer=tokenizer) == [50]
    # Precision 1/4 and recall 1/2 make an F1 of 1/3, which counts only if the model is sure.
    assert [blank_score([1, 2], [1, 3, 4, 5], p) for p in (0.4, 0.6)] == pytest.approx([0, 1 / 3])


def asking(prompt):
    return (
        "Who?"
        if "Merkel" in prompt.split(" ")[: 1 + ("answer:" in prompt) + 2 * ("sv1" in prompt)]
        else "Where?"
    )


def test_feqa():
    """Merkel against "Angela Merkel" has an F1 of 2/3, and Rome against Paris 0."""
    found = scored(
        "feqa",
        write=lambda prompt: Written([f"question: {asking(prompt)}"], 0),
        answer=lambda asked: {"Who?": "Angela Merkel", "Where?": "Paris"}[asked[0]],
    )
    assert found == pytest.approx([100 / 3])


@pytest.mark.parametrize(
    ("verdict", "expected"), [((0.8, 0.1), 100), ((0.1, 0.8), 50), ((0.1, 0.1), 75)]
)
def test_q2(verdict, expected):
    """Merkel is found as she is. NLI decides on "Rome or old Paris", whose F1 is 2/4."""
    answers = {
        ("Who?", SUMMARY): "Merkel",
        ("Where?", SUMMARY): "Rome",
        ("Who?", ARTICLE): "Merkel",
    }
    answers["Where?", ARTICLE] = "in Rome or Paris"
    found = scored(
        "q2",
        write=lambda prompt: Written(["Do you know?", "Why?", *[asking(prompt)] * 3], 0),
        answer=lambda asked: answers.get(asked, "went"),
        judge=lambda _: Verdict(*verdict),
    )
    assert found == pytest.approx([expected])


def test_q2_without_a_valid_question():
    silent = {"write": lambda _: Written(["Why?"] * 5, 0), "answer": lambda _: ""}
    assert scored("q2", **silent, judge=lambda _: Verdict(0.1, 0.1)) == [50]


def test_quals():
    methods = {
        "write": lambda prompt: Written([asking(prompt)], 0),
        "mean_log_probs": lambda item: [-1, -4] if item[0] == ARTICLE else [-1, -2],
    }
    assert scored("quals", **methods) == [-100]
    assert math.isnan(*scored("quals", "went away", **methods))


@pytest.mark.parametrize("name", ["questeval", "questeval_first"])
def test_questeval(name):
    """Each side asks once of Merkel, and twice of its city. The answer is always Merkel.

    Her questions get (F1 1 + similarity 0.5 + answerability 0.9) / 3 = 0.8, and a city's 1.4 / 3.
    The article's weigh 0.5.
    """
    found = scored(
        name,
        article="Merkel went to Paris.",
        models={"weighter": "w"},
        write=lambda prompt: Written(["Merkel" if "?" in prompt else asking(prompt)], 0.1),
        f1=lambda _: 0.5,
        choose=lambda _: 0.5,
    )
    each_way = (0.8 + 2 * 1.4 / 3) / 3
    assert found == pytest.approx([100 * (each_way + each_way / 2) / 2])


def test_bertscore():
    """One word against two: precision 1, and recall (1 + 0.6) / 2 by way of a special token."""
    first, second = torch.tensor([[1.0, 0], [4, 3]]), torch.eye(2)
    found = greedy_f1(first, torch.tensor([True, False]), second, torch.tensor([True, True]))
    assert found == pytest.approx(2 * 0.8 / 1.8)


@pytest.mark.parametrize("name", sorted(METRICS.keys() - {"guards", "rouge"}))
def test_an_empty_summary_gets_the_worst_score(name):
    metric = build_metric(name, MetricOptions(FINDER))
    assert (
        metric.score(["", " . "], [Record(0, ARTICLE)] * 2)[metric.columns[0]] == [metric.worst] * 2
    )


def test_a_signature_names_its_models_and_says_variant():
    def signature(**models):
        return build_metrics(["factcc"], MetricOptions(models=models))[0].signature

    assert "variant" not in signature() and "manueldeprada/FactCC" in signature()
    assert signature(factcc="mine").startswith("factcc|variant|classifier:mine|")
    with pytest.raises(InputError, match=r"factcc\.classifier"):
        signature(summac="mine")
    with pytest.raises(InputError, match=r"dae\.arcs=FOLDER"):
        build_metric("dae").score([SUMMARY], [Record(0, ARTICLE)])
