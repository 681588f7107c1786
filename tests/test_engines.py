"""The engines against plain calls of Transformers, and every metric on pretrained models."""

import json
import math

import pytest
import torch
import transformers
from support.samples import demo_records, read_jsonl, write_jsonl
from tiny_models import save_tiny_roberta

from fairseq_factuality.errors import InputError
from fairseq_factuality.evaluation import evaluate
from fairseq_factuality.metrics import build_metric
from fairseq_factuality.metrics.base import MetricOptions
from fairseq_factuality.metrics.engines.alignscore import AlignScoreClassifier
from fairseq_factuality.metrics.engines.arcs import ArcClassifier
from fairseq_factuality.metrics.engines.cloze import ClozeFiller
from fairseq_factuality.metrics.engines.pairs import PairClassifier
from fairseq_factuality.metrics.engines.reader import Reader
from fairseq_factuality.metrics.engines.seq2seq import Seq2Seq
from fairseq_factuality.models.devices import Device

FP32 = Device(cpu=True, precision="fp32")
PAIRS = [(record["source"], record["target"]) for record in demo_records()[:6]]
NLI, FLAN = "cross-encoder/nli-MiniLM2-L6-H768", "google/flan-t5-small"
READER, BERT = (
    "distilbert/distilbert-base-cased-distilled-squad",
    "FacebookAI/roberta-base",
)


def save_roberta(tiny, folder, *settings, **named):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.transformers)
    model = save_tiny_roberta(folder, tokenizer, *settings, **named)
    return model, lambda *texts, **options: tokenizer(
        *texts, truncation=True, max_length=150, return_tensors="pt", **options
    )


def engine(kind, name, cache=None):
    return MetricOptions(device=FP32, cache_dir=cache).engine(kind, str(name))


def test_batches_equal_single_pairs_and_labels_are_read_by_name(tiny, tmp_path):
    model, encode = save_roberta(tiny, tmp_path)
    classifier, pairs = engine(PairClassifier, tmp_path), [*PAIRS, ("a", "b"), PAIRS[0]]
    expected = [model(**encode(*pair)).logits[0].softmax(0)[[2, 1]].tolist() for pair in pairs]
    assert classifier.judge(pairs) == [pytest.approx(pair, abs=1e-5) for pair in expected]
    assert 0 < classifier.cuts == sum(len(classifier.tokenizer(*p).input_ids) > 150 for p in pairs)


def test_unnamed_labels_and_untrained_heads_are_refused(tiny, tmp_path):
    save_roberta(tiny, tmp_path, labels=["LABEL_0", "LABEL_1", "LABEL_2"])
    with pytest.raises(InputError, match="none says entailment"):
        engine(PairClassifier, tmp_path).judge(PAIRS)
    with pytest.raises(InputError, match="would be random"):
        engine(Reader, tmp_path).answer(PAIRS, may_abstain=True)


def test_the_cache_resumes_and_is_never_stale(tiny, tmp_path):
    def rows_computed(pairs):
        classifier, rows = engine(PairClassifier, tmp_path / "model", tmp_path / "cache"), []
        classifier.model.register_forward_hook(lambda _, __, out: rows.append(len(out.logits)))
        classifier.judge(pairs)
        return sum(rows)

    save_roberta(tiny, tmp_path / "model")
    assert [rows_computed(pairs) for pairs in (PAIRS[:4] * 2, PAIRS, PAIRS)] == [4, 2, 0]
    save_roberta(tiny, tmp_path / "model", seed=1)
    assert rows_computed(PAIRS) == 6


def test_a_lightning_checkpoint_of_alignscore(tiny, tmp_path):
    base, encode = save_roberta(tiny, tmp_path, "RobertaModel")
    head = torch.nn.Linear(32, 3).requires_grad_(False)
    weights = base.state_dict(prefix="base_model.") | head.state_dict(prefix="tri_layer.")
    torch.save({"state_dict": weights | {"mlm_head.bias": torch.zeros(1)}}, tmp_path / "a.ckpt")
    (verdict,) = engine(AlignScoreClassifier, tmp_path / "a.ckpt").judge(PAIRS[:1])
    expected = head(base(**encode(*PAIRS[0])).pooler_output)[0].softmax(0)[0]
    assert verdict.entailment == pytest.approx(expected.item(), abs=1e-5)


def test_the_dae_authors_folder(tiny, tmp_path):
    base, encode = save_roberta(tiny, tmp_path, "RobertaModel")
    head = torch.nn.Linear(64, 2).requires_grad_(False)
    (tmp_path / "model.safetensors").unlink()
    weights = base.state_dict(prefix="roberta.") | head.state_dict(prefix="dep_label_classifier.")
    torch.save(weights, tmp_path / "pytorch_model.bin")
    ((found,),) = engine(ArcClassifier, tmp_path).factual([("It is", "the Zog", ((7, 3),))])
    inputs = encode("It is", "the Zog")
    states = base(**inputs).last_hidden_state[
        0, [inputs.char_to_token(at, sequence_index=1) for at in (6, 2)]
    ]
    assert found == pytest.approx(head(states.flatten()).softmax(0)[1].item(), abs=1e-5)


def test_only_blanks_are_projected_and_they_equal_the_whole(tiny, tmp_path):
    model, encode = save_roberta(tiny, tmp_path, "RobertaForMaskedLM")
    filler = engine(ClozeFiller, tmp_path)
    (guess, sureness), _ = filler.fill([("It is", "Zog ran", 0, 3), (*PAIRS[0], 0, 7)])
    inputs = encode("It is", "Zog ran")
    blank = sorted({inputs.char_to_token(at, sequence_index=1) for at in range(3)})
    inputs.input_ids[0, blank] = filler.tokenizer.mask_token_id
    probs, ids = model(**inputs).logits[0, blank].softmax(1).max(1)
    assert (guess, sureness) == (
        filler.tokenizer.decode(ids).strip(),
        pytest.approx(probs.mean().item(), rel=1e-4),
    )


def test_forced_outputs_equal_transformers_loss(tiny):
    scorer, outputs = engine(Seq2Seq, tiny.transformers), ("Who?", "Where did it go?")
    (found,) = scorer.mean_log_probs([(PAIRS[0][0], outputs)], window=160)
    inputs = scorer.encode([PAIRS[0][0]], window=160)
    losses = [
        scorer.model(**inputs, labels=scorer.encode([o], window=160).input_ids).loss
        for o in outputs
    ]
    assert found == pytest.approx([-loss.item() for loss in losses], rel=1e-4)


@pytest.mark.hub
def test_the_reader_finds_an_answer_past_its_window():
    text = "It rained all day long. " * 150 + "The mayor lives in Leeds."
    assert engine(Reader, READER).answer(
        [("Where does the mayor live?", text)], may_abstain=True
    ) == ["Leeds"]


@pytest.mark.hub
@pytest.mark.parametrize(
    "name",
    [
        "nli",
        "anli",
        "summac_zs",
        "alignscore",
        "minicheck",
        "cloze",
        "feqa",
        "q2",
        "quals",
        "questeval",
    ],
)
def test_pretrained_models_prefer_the_true_summary(name):
    models = dict.fromkeys(["nli", "classifier"], NLI) | dict.fromkeys(
        ["filler", "similarity"], BERT
    )
    models |= dict.fromkeys(["questions", "scorer", "answerer", "weighter", "checker"], FLAN) | {
        "reader": READER
    }
    options = MetricOptions(models={role: models[role] for role in build_metric(name).roles})
    article = "Angela Merkel flew to Paris on Monday. She met the French president there."
    summaries = ["Angela Merkel flew to Paris on Monday.", "Tony Blair drove to Madrid on Friday."]
    true, false = evaluate(summaries, [article] * 2, metrics=[name], options=options).per_example[
        name
    ]
    assert math.isfinite(false) and true > false


@pytest.mark.parametrize(
    "name", ["factcc", "dae", pytest.param("summac_conv", marks=pytest.mark.hub)]
)
def test_a_fitted_metric_tells_its_examples_apart(cli, tiny, tmp_path, name):
    save_roberta(tiny, tmp_path / "base")
    base = f"--model nli={NLI}" if name == "summac_conv" else f"--model {tmp_path}/base"
    right = {"text": "The council sold a bridge.", "spans": []}
    wrong = {"text": "Zog bought the farm.", "spans": [[0, 3, "extrinsic"]]}
    records = [
        {"source": f"{right['text']} {a[:40]}", "annotated": [right, wrong]} for a, _ in PAIRS
    ]
    path = write_jsonl(tmp_path / "a.jsonl", records)
    run = cli(f"fit-metric {name} {path} {base} --lr 1e-2 --epochs 15 --fp32 -o {tmp_path}/fit")
    flags = run.err.split("Score with ")[1].splitlines()[0]
    run = cli(f"meta-eval {path} --tune-on {path} --metrics {name} {base} {flags} --fp32 --json")
    (row,) = json.loads(run.out)
    assert row["auc"] > 90 and "variant" in row["signature"]


def test_factcc_fits_on_fcsample_data(cli, tiny, tmp_path):
    save_roberta(tiny, tmp_path / "base")
    path = tmp_path / "fc.jsonl"
    cli(f"augment {tiny.records} --strategy fcsample -o {path}")
    made = sum("original" in n for record in read_jsonl(path) for n in record["negatives"])
    run = cli(f"fit-metric factcc {path} --model {tmp_path}/base --epochs 1 -o {tmp_path}/fit")
    assert made > 20 and f"{made}  right summaries" in run.err
