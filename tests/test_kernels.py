import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from fairseq_factuality.models import cpu_kernels, kernels


def assert_same_with_gradients(fast, plain, inputs):
    assert_close(fast, plain, atol=1e-4, rtol=1e-4)
    weights = torch.randn_like(plain)
    gradients = [torch.autograd.grad(result, inputs, weights) for result in (fast, plain)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


def leaves(*shapes):
    torch.manual_seed(0)
    return [torch.randn(shape, requires_grad=True) for shape in shapes]


def test_linear():
    inputs = leaves((7, 16), (5, 16), (5,))
    assert_same_with_gradients(kernels.linear(*inputs), F.linear(*inputs), inputs)


@torch.no_grad()
@pytest.mark.parametrize("count", [2, 3])
def test_transposed_linear(count):
    inputs = [*leaves((7, 16), (5, 16), (5,))[:count], None][:3]
    assert_close(cpu_kernels.transposed_linear(*inputs), F.linear(*inputs))


def test_tied_lookup():
    (table,), tokens = leaves((6, 4)), torch.tensor([1, 5, 1])
    rows, tied = kernels.tied_lookup(table, tokens)
    assert_same_with_gradients(F.linear(rows, tied), F.linear(table[tokens], table), [table])


@pytest.mark.parametrize("p", [0.1, 0.5])
def test_dropout_keeps_the_mean_and_follows_the_seed(p):
    torch.manual_seed(0)
    dropped = kernels.dropout(torch.ones(1001, 999), p)
    assert dropped.eq(0).float().mean().item() == pytest.approx(p, abs=0.002)
    assert dropped.max().item() == pytest.approx(1 / (1 - p), rel=1e-4)
    torch.manual_seed(0)
    assert kernels.dropout(torch.ones(1001, 999), p).equal(dropped)


@pytest.mark.parametrize(
    ("rows", "queries", "keys", "causal"),
    [(3, 5, 9, False), (3, 6, 6, True), (2, 400, 410, False), (2, 650, 650, True)],
)
def test_attention_with_dropout(monkeypatch, rows, queries, keys, causal):
    q, k, v = inputs = leaves((rows, 3, queries, 8), (rows, 3, keys, 8), (rows, 3, keys, 8))
    mask = None if causal else torch.arange(keys) < keys - torch.arange(rows)[:, None]
    drawn, draw = [], cpu_kernels.draw_kept
    monkeypatch.setattr(cpu_kernels, "draw_kept", lambda *a: drawn.append(draw(*a)) or drawn[-1])
    fast = kernels.attention(q, k, v, mask=mask, causal=causal, p=0.25)
    kept = torch.cat([block.flatten() for block in drawn]).view(rows, 3, queries, keys)
    visible = torch.ones(queries, keys).tril().bool() if causal else mask[:, None, None]
    weights = (q @ k.mT / 8**0.5).masked_fill(~visible, -torch.inf).softmax(dim=-1)
    assert_same_with_gradients(fast, (weights * kept / 0.75) @ v, inputs)
