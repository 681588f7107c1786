"""Through fairseq-train, a small model learns what each loss is for."""

import pytest
from support.samples import demo_records
from support.training import token_probabilities

from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import import_model, load_model

RECORDS = demo_records()[:4]
SUBJECTS = ["The council", "The striker", "The fire", "The school"]
RIGHT, WRONG, RIVAL = " was in Kelsworth today.", " is near Denmoor now.", " is near Branton now."


def marked(subject):
    start = len(subject + " is near ")
    return {"text": subject + WRONG, "spans": [[start, start + len("Denmoor"), "extrinsic"]]}


def rival(subject):
    return subject + RIVAL


def records(**fields):
    return [
        {"source": record["source"], "target": subject + RIGHT}
        | {name: make(subject) for name, make in fields.items()}
        for record, subject in zip(RECORDS, SUBJECTS, strict=True)
    ]


def probabilities(path):
    """The mean probability of the first token of the reference's place, and of the wrong one."""
    model, means = load_model(str(path), CPU), [0.0, 0.0]
    for record, subject in zip(RECORDS, SUBJECTS, strict=True):
        for i, (lead, ending) in enumerate([(" was in", RIGHT), (" is near", WRONG)]):
            at = 1 + len(model.profile.subwords.encode([subject + lead])[0])
            means[i] += token_probabilities(model, record["source"], subject + ending)[at] / 4
    return means


@pytest.fixture(scope="module")
def unsure(tiny, tmp_path_factory):
    """It knows the references, and gives the wrong place and its rival about even odds."""
    folder = tmp_path_factory.mktemp("unsure")
    data = tiny.binarize(
        records() + records(target=marked) + records(target=rival), folder / "data"
    )
    flags = "--lr 5e-3 --batch-size 16 --max-epoch 120 --save-interval 120 --disable-validation"
    tiny.train(folder, flags, data=data)
    import_model(str(folder / "checkpoint_last.pt"), folder / "model")
    assert min(probabilities(folder / "model")) > 0.35
    return tiny._replace(imported=folder / "model")


def train(unsure, folder, data, flags, epochs=15):
    flags += f" --max-epoch {epochs} --save-interval {epochs} --validate-interval {epochs}"
    return unsure.train(folder, f"--criterion {flags}", data=data)


@pytest.fixture(scope="module")
def wrong_after_cross_entropy(unsure, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    train(unsure, folder, unsure.binarize(records(), folder / "data"), "cross_entropy")
    return min(probabilities(path)[1] for path in (unsure.imported, folder / "checkpoint_last.pt"))


@pytest.mark.parametrize(
    "criterion",
    [
        "unlikelihood",
        "unlikelihood --unlikelihood-tokens all --unlikelihood-weight 0.3",
        "grounding",
        "mscl",
        "mscl --mscl-cap inf",
        "gold_factual",
        "gold_factual --gold-horizon 5 --gold-subwords first --gold-ce-weight 1",
        "preference --preference-beta 1",
        "preference --preference-loss simpo",
        "preference --preference-loss brio --preference-margin 1",
    ],
)
def test_the_wrong_token_falls_and_the_right_one_does_not(
    unsure, wrong_after_cross_entropy, tmp_path, criterion
):
    made = records(
        negatives=lambda subject: [marked(subject)],
        annotated=lambda subject: [marked(subject), {"text": subject + RIGHT, "spans": []}],
    )
    train(unsure, tmp_path, unsure.binarize(made, tmp_path / "data"), criterion)
    right, wrong = probabilities(tmp_path / "checkpoint_last.pt")
    assert right > probabilities(unsure.imported)[0] - 0.02
    assert wrong < wrong_after_cross_entropy / 2


def test_masked_spans_are_not_learned(unsure, tmp_path):
    """Half of the references name the wrong place. Without the mask, the odds would stay even."""
    data = unsure.binarize(records(target=rival) + records(target=marked), tmp_path / "data")
    train(unsure, tmp_path, data, "masked_ce --batch-size 8")
    assert probabilities(tmp_path / "checkpoint_last.pt")[1] < 0.1


@pytest.mark.parametrize(
    "variant",
    [
        "",
        "--contrastive-pooling entity",
        "--contrastive-pooling last",
        "--no-projection",
        "--in-batch-negatives --negatives-per-article 0",
    ],
)
def test_paraphrases_end_up_closer_than_negatives(unsure, tmp_path, variant):
    made = records(
        positives=lambda subject: [f"Today {subject.lower()} was in Kelsworth."],
        negatives=lambda subject: [marked(subject)],
    )
    data = unsure.binarize(made, tmp_path / "data", "--mark-entities")
    flags = f"contrastive_ce --contrastive-temperature 0.3 --lr 3e-3 {variant}"
    run = train(unsure, tmp_path, data, flags, epochs=40)
    first, last = run.stats()[0], run.stats("valid")[-1]
    margins = [stats["pos_sim"] - stats["neg_sim"] for stats in (first, last)]
    assert margins[1] > max(margins[0], 0) + 0.3
