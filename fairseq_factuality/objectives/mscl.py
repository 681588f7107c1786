"""The second term of MSCL's equation 1, which training raises."""

from torch import Tensor

from .tokens import mean_by


def hallucinated_loss(log_probs: Tensor, summary: Tensor, summaries: int, cap: float) -> Tensor:
    """Each summary's mean -log p. A token past `cap` counts as `cap`, and is pushed no further."""
    return mean_by((-log_probs).clamp(max=cap), summary, summaries)
