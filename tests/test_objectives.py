import math

import pytest
import torch

from fairseq_factuality.objectives import contrastive, gold, preference
from fairseq_factuality.objectives.gold import GoldSettings
from fairseq_factuality.objectives.mscl import hallucinated_loss
from fairseq_factuality.objectives.tokens import log_probabilities
from fairseq_factuality.objectives.unlikelihood import unlikelihood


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


@pytest.mark.parametrize(
    ("pooling", "states"), [("all", [[0, 1, 2], [0]]), ("entity", [[2], [0]]), ("last", [[3], [1]])]
)
def test_pooling_by_hand(pooling, states):
    """Token 1 of the first summary is an entity, and state 2 has read it. The second has none."""
    in_entity = torch.tensor([[False, True, False, False], [False] * 4])
    mask = contrastive.pooling_mask(pooling, torch.tensor([4, 2]), in_entity)
    assert [row.nonzero().flatten().tolist() for row in mask] == states


def test_unlikelihood_by_hand():
    logits = torch.tensor([[0.5, 0.3, 0.2]] * 2).log()
    assert unlikelihood(logits, torch.tensor([0, 2])).tolist() == pytest.approx(
        [-math.log(0.5), -math.log(0.8)]
    )


def test_unlikelihood_still_pushes_on_a_certain_error():
    logits = torch.tensor([[200.0, 0.0]], requires_grad=True)
    unlikelihood(logits, torch.tensor([0])).backward()
    assert logits.grad.tolist() == [[1, -1]]


@pytest.mark.parametrize(("cap", "first"), [(math.inf, (1 + 9) / 2), (4, (1 + 4) / 2)])
def test_mscl_by_hand(cap, first):
    log_probs = torch.tensor([-1.0, -9.0, -3.0])
    assert hallucinated_loss(log_probs, torch.tensor([0, 0, 2]), 3, cap).tolist() == [first, 0, 3]


@pytest.mark.parametrize(
    ("settings", "q"),
    [
        ({"horizon": 0}, [0.5, -2, 0.1, 0.8, 0.4]),
        ({"horizon": 1}, [0.5 - 2, -2, 0.1, 0.8 + 0.4, 0.4]),
        ({"horizon": 9, "discount": 0.5}, [0.5 - 1 + 0.025, -2, 0.1, 0.8 + 0.2, 0.4]),
        ({"horizon": 1, "sum_after_errors": True}, [0.5 - 2, -2 + 0.1, 0.1, 0.8 + 0.4, 0.4]),
    ],
)
def test_gold_returns_by_hand(settings, q):
    """Two summaries. The second token is marked, and the third is under the reward floor."""
    p_mle, summary = torch.tensor([0.5, 0.9, 0.01, 0.8, 0.4]), torch.tensor([0, 0, 0, 1, 1])
    settings = GoldSettings(penalty=2, reward_floor=0.1, **settings)
    assert gold.returns(p_mle, torch.arange(5) == 1, summary, settings).tolist() == pytest.approx(q)


@pytest.mark.parametrize(("everywhere", "last"), [(False, -2 * 0.05), (True, -2 * 0.15)])
def test_gold_weights_by_hand(everywhere, last):
    log_probs = torch.tensor([0.5, 0.05, 0.05]).log().requires_grad_()
    settings = GoldSettings(weight_floor=0.15, floor_penalties=everywhere)
    weights = gold.token_weights(log_probs, torch.tensor([3.0, 3.0, -2.0]), settings)
    assert weights.tolist() == pytest.approx([1.5, 0.45, last]) and not weights.requires_grad


def test_scores_decide_a_pair_and_standing_does_otherwise():
    article, standing = torch.tensor([0, 0, 0, 0, 1]), torch.tensor([1, -1, -1, 0, -1])
    score = torch.tensor([math.nan, 0.2, math.nan, 0.1, 0.0])
    pairs = preference.preferred_pairs(article, standing, score)
    assert pairs.nonzero().tolist() == [[0, 1], [0, 2], [1, 3]]


def test_preference_losses_by_hand():
    def softplus(x):
        return pytest.approx(math.log(1 + math.exp(x)))

    log_probs, reference = torch.tensor([-4.0, -3.0, -3.5]), torch.tensor([-6.0, -2.0, 0.0])
    # The better summary gained 2 on the reference model, and the worse lost 1.
    assert preference.dpo(log_probs, reference, beta=0.5)[0, 1] == softplus(-0.5 * 3)
    assert preference.simpo(log_probs, beta=2, margin=1)[0, 1] == softplus(2 * 1 + 1)
    in_order = torch.ones(3, 3, dtype=torch.bool).triu(1)
    hinges = preference.brio(log_probs, in_order, margin=0.1)[in_order]
    assert hinges.tolist() == pytest.approx([1 + 0.1, 0.5 + 0.2, 0])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_token_losses_are_finite_at_probabilities_0_and_1(dtype):
    logits = torch.tensor([[6e4, -6e4, 0]] * 2, dtype=dtype, requires_grad=True)
    targets, summary = torch.tensor([0, 1]), torch.tensor([0, 1])
    log_probs, settings = log_probabilities(logits, targets), GoldSettings(horizon=5)
    assert log_probs.exp().tolist() == [1, 0]
    q = gold.returns(log_probs.detach().exp(), summary == 0, summary, settings)
    for loss in (
        unlikelihood(logits, targets),
        hallucinated_loss(log_probs, summary, 2, math.inf),
        -gold.token_weights(log_probs, q, settings) * log_probs,
        preference.dpo(log_probs, torch.zeros(2), 0.1).triu() + preference.simpo(-log_probs, 2, 1),
        preference.brio(log_probs, torch.eye(2).flip(0).bool(), 0.1),
    ):
        (gradient,) = torch.autograd.grad(loss.sum(), logits, retain_graph=True)
        assert loss.dtype == torch.float32 and loss.isfinite().all() and gradient.isfinite().all()
