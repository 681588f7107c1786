import math

import pytest
import torch

from fairseq_factuality.objectives import contrastive


def loss_of(vectors, article, positive, temperature=1.0, **options):
    article, positive = torch.tensor(article), torch.tensor(positive, dtype=torch.bool)
    pairs = contrastive.summary_pairs(article, positive, **options)
    similarities = contrastive.cosine_similarities(vectors)
    return contrastive.contrastive_loss(
        similarities, pairs, article, int(article.max()) + 1, temperature
    )


@pytest.mark.parametrize("tau", [1.0, 0.5])
def test_contrastive_loss_by_hand(tau):
    """Positives a and b have cosine 0. The negative has cosine 0.6 with a and 0.8 with b.

    From a: -log(1 / (1 + e^(0.6/tau))). From b: the same with 0.8. The loss is their mean.
    """
    vectors = torch.tensor([[2.0, 0.0], [0.0, 1.0], [3.0, 4.0]])
    expected = (math.log(1 + math.exp(0.6 / tau)) + math.log(1 + math.exp(0.8 / tau))) / 2
    assert loss_of(vectors, [0, 0, 0], [1, 1, 0], tau).tolist() == pytest.approx([expected])


def test_articles_meet_only_in_batch():
    """Two equal positives each, at right angles to the other article's: -log(e / (e + 2))."""
    vectors = torch.eye(2).repeat_interleave(2, dim=0)
    assert loss_of(vectors, [0, 0, 1, 1], [1] * 4).tolist() == [0, 0]
    in_batch = loss_of(vectors, [0, 0, 1, 1], [1] * 4, in_batch=True)
    assert in_batch.tolist() == pytest.approx([math.log(1 + 2 / math.e)] * 2)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_lone_positives_give_zero_and_finite_gradients(dtype):
    vectors = torch.tensor([[1.0, 0.0], [0.0, 0.0], [6e4, 6e4]], dtype=dtype, requires_grad=True)
    loss = loss_of(vectors, [0, 0, 1], [1, 0, 1], temperature=0.01)
    loss.sum().backward()
    assert loss.dtype == torch.float32 and loss.tolist() == [0, 0]
    assert vectors.grad.eq(0).all()


def test_mean_pool_by_hand():
    states = torch.tensor([[[1.0], [3.0], [9.0]]] * 2)
    mask = torch.tensor([[True, True, False], [False] * 3])
    assert contrastive.mean_pool(states, mask).tolist() == [[2], [0]]
