import random

import pytest
import torch
from support.samples import demo_records

from fairseq_factuality.generation.articles import Articles
from fairseq_factuality.generation.sampling import Prompt, nucleus_choice, sample
from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import load_model
from fairseq_factuality.text.subwords import BOS, EOS


def test_nucleus_by_hand():
    """The nucleus of 0.7 is tokens 5 (0.5) and 6 (0.3), so token 5 gets 5/8 of the draws."""
    logits = torch.tensor([[0, 0, 0, 0, 0.2, 0.5, 0.3]] * 4).log()
    uniform = torch.tensor([0, 0.62, 0.63, 0.9999])
    assert nucleus_choice(logits, 0.7, uniform).tolist() == [5, 5, 6, 6]


def test_a_wide_nucleus_is_not_cut_short():
    logits = -torch.arange(3000.0)[None] / 1e4
    assert 2000 < nucleus_choice(logits, 0.9, torch.tensor([0.99])).item() < 2700


@torch.no_grad()
def plainly(model, article, prompt):
    tokens, draw = [EOS, BOS, *prompt.prefix], random.Random(prompt.seed)
    while len(tokens) - 2 <= prompt.most_tokens:
        logits, _ = model(torch.tensor([article]), None, torch.tensor([tokens]))
        tokens += nucleus_choice(logits[:, -1], 0.7, torch.tensor([draw.random()])).tolist()
        if tokens[-1] == EOS:
            return tokens[2:-1]
    return None


@pytest.mark.parametrize(("max_tokens", "long_article"), [(1, 1000), (1000, 1000), (1000, 1)])
def test_batched_sampling_equals_one_prefix_at_a_time(
    fluent, monkeypatch, max_tokens, long_article
):
    monkeypatch.setattr("fairseq_factuality.models.memories._LONG_ARTICLE", long_article)
    model = load_model(str(fluent), CPU)
    articles = Articles([record["source"] for record in demo_records()[:4]], model).tokens
    prompts = [
        [Prompt([9, 8, 7, 6, 5][:n], 40, f"{i} {n}") for n in range(count)]
        for i, count in enumerate([5, 1, 3, 4])
    ]
    encoded = []
    model.encoder.register_forward_hook(lambda _, inputs, __: encoded.append(len(inputs[0])))
    found = sample(model, articles, prompts, 0.7, max_tokens)
    assert sum(encoded) == 4
    assert found == [
        [plainly(model, a, p) for p in ps] for a, ps in zip(articles, prompts, strict=True)
    ]
    assert len({len(ids or ()) for group in found for ids in group}) > 3
