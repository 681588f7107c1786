"""The `grounding` criterion and the negatives that it reads."""

import math

import pytest
import torch
from support.samples import read_jsonl, write_jsonl
from support.training import set_up

from fairseq_factuality.objectives.grounding import absent_name_losses
from fairseq_factuality.text.name_tokens import name_tokens
from fairseq_factuality.text.subwords import BOS


def test_the_losses_by_hand():
    """Absent names hold 0.1 + 0.2, and the article's 0.3. Rows 2 and 3 lack one kind."""
    logits = torch.tensor([[0.1, 0.2, 0.3, 0.4]] * 3).log().requires_grad_()
    absent = torch.tensor([[1, 1, 0, 0], [0, 0, 0, 0], [1, 1, 0, 0]]).bool()
    present = torch.tensor([[0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 0]]).bool()
    dropping, redirecting = absent_name_losses(logits, absent, present)
    assert dropping.tolist() == pytest.approx([-math.log(0.7), 0, -math.log(0.7)])
    assert redirecting.tolist() == pytest.approx([0.6 * math.log(2), 0, 0])
    (gradient,) = torch.autograd.grad(redirecting.sum(), logits)
    assert gradient.flatten().tolist() == pytest.approx([0.1, 0.2, -0.3, 0] + [0] * 8)


def test_which_tokens_start_a_name():
    symbols = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "Ġthe",
        "ĠThe",
        "▁Leeds",
        "Leeds",
        "Ġ19",
        "eds",
        ".",
    ]
    found = name_tokens(symbols)

    def where(flags):
        return [symbol for symbol, flag in zip(symbols[4:], flags[4:], strict=True) if flag]

    assert where(found.within_sentence) == ["ĠThe", "▁Leeds", "Ġ19"]
    assert where(found.at_sentence_start) == ["▁Leeds", "Leeds", "Ġ19"]
    assert where(found.ends_sentence) == ["."] and found.ends_sentence[BOS]
    assert found.spelling[4:] == [4, 4, 6, 6, 8, 9, 10]


def test_the_criterion_equals_a_sum_over_single_tokens(tiny, tmp_path):
    source, text, wrong = (
        "Police in Kelsworth said so.",
        "The Mayor left. Denmoor won.",
        "A Zog won.",
    )
    record = {
        "source": source,
        "target": {"text": text, "spans": [[16, 23, "extrinsic"]]},
        "negatives": [{"text": wrong, "spans": [[2, 5, "extrinsic"]]}],
    }
    flags = "--criterion grounding --grounding-errors 2 --grounding-absent 3 --grounding-redirect 5"
    setup = set_up(tiny, flags, tiny.binarize([record], tmp_path / "data"))
    model, profile = setup.model, setup.model.profile
    names, encode = name_tokens(profile.symbols), profile.subwords.encode
    article = profile.frame_source(encode([source])[0], 99)

    def distributions(summary):
        tokens = profile.frame_summary(encode([summary])[0], 99)
        inputs = [profile.start_token, *tokens[:-1]]
        logits, _ = model(torch.tensor([article]), None, torch.tensor([inputs]))
        return list(zip(inputs, tokens, logits[0].softmax(dim=1).tolist(), strict=True))

    _, first_piece, probs = distributions(wrong)[1 + len(encode(["A"])[0])]
    expected = -2 * math.log(1 - probs[first_piece])
    masked = range(*(1 + len(ids) for ids in encode([text[:15], text[:23]])))
    spellings = {names.spelling[token] for token in article}
    for place, (before, token, probs) in enumerate(distributions(text)):
        starts = names.at_sentence_start if names.ends_sentence[before] else names.within_sentence
        mass = [0.0, 0.0]
        for other in (i for i, is_name in enumerate(starts) if is_name):
            allowed = names.spelling[other] in spellings or (other == token and place not in masked)
            mass[allowed] += probs[other]
        expected -= math.log(probs[token]) * (place not in masked) + 3 * math.log(1 - mass[0])
        expected -= 5 * sum(mass) * math.log(mass[1] / sum(mass)) if mass[1] else 0
    assert setup.criterion(model, setup.batch())[0].item() == pytest.approx(expected, rel=1e-4)


def test_mining_marks_the_first_lacking_word_once(cli, tmp_path):
    data = write_jsonl(tmp_path / "d.jsonl", [{"id": 1, "source": "Mr Rooney scored in London."}])
    texts = ["Wayne Rooney scored in London.", "Wayne Rooney scored in Paris.", "Wayne Rooney won."]
    beams = [
        {"id": 1, "rank": rank, "text": text, "score": -rank, "tokens": []}
        for rank, text in enumerate([*texts, "Rooney scored."])
    ]
    dump = write_jsonl(tmp_path / "beams.jsonl", beams)
    run = cli(f"augment {data} --strategy sysunsupported --dump {dump} -o {tmp_path}/o.jsonl")
    negatives = read_jsonl(tmp_path / "o.jsonl")[0]["negatives"]
    assert [[n["text"][a:b] for a, b, _ in n["spans"]] for n in negatives] == [["Wayne"], ["Paris"]]
    assert "1  sysunsupported: dropped: a better beam" in run.err
