"""The three operations whose best form depends on the device.

On a GPU each is PyTorch's own fused kernel. The CPU forms compute the same thing, faster.
"""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

# MKL, behind F.linear, leaves AVX-512 unused on AMD processors. oneDNN does not.
_HAS_WIDE_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")
)
_RANDOM_LEVELS = 1 << 16


def _onednn_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _onednn_linear(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        for_x, for_weight, for_bias = ctx.needs_input_grad
        return (
            _onednn_linear(grad, weight.T) if for_x else None,
            _onednn_linear(grad.T, x.T) if for_weight else None,
            grad.sum(dim=0) if for_bias else None,
        )


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """F.linear for packed tokens, of shape (tokens, width)."""
    if (
        _HAS_WIDE_ONEDNN
        and x.is_cpu
        and x.dtype == torch.float32
        and len(x) > 0
        and torch.backends.mkldnn.enabled
        and not torch.is_autocast_enabled("cpu")
    ):
        return _OneDnnLinear.apply(x, weight, bias)
    return F.linear(x, weight, bias)


def dropout(x: Tensor, p: float) -> Tensor:
    if p == 0:
        return x
    if not x.is_cpu:
        return F.dropout(x, p)
    # F.dropout draws a number for each element. One 64-bit draw serves four.
    draws = torch.empty(math.ceil(x.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
    levels = draws.view(torch.int16)[: x.numel()].view(x.shape)
    dropped = min(round(p * _RANDOM_LEVELS), _RANDOM_LEVELS - 1)
    keep = levels >= dropped - _RANDOM_LEVELS // 2
    return (x * keep.view(torch.uint8)).mul_(_RANDOM_LEVELS / (_RANDOM_LEVELS - dropped))


def attention(
    queries: Tensor, keys: Tensor, values: Tensor, *, mask: Tensor | None, causal: bool, p: float
) -> Tensor:
    """Attention over (rows, heads, tokens, width). `mask` (rows, keys) is true at real keys.

    Causal attention takes no mask: padding is on the right, where no real query looks.
    """
    if mask is not None:
        mask = mask[:, None, None, :]
    if p == 0 or not queries.is_cpu:
        return F.scaled_dot_product_attention(queries, keys, values, mask, p, is_causal=causal)
    # The CPU's fused kernel has no dropout, and PyTorch's stand-in for it is slower than this.
    scores = (queries * queries.size(-1) ** -0.5) @ keys.mT
    if causal:
        mask = torch.ones(scores.shape[-2:], dtype=torch.bool).tril_()
    if mask is not None:
        scores += torch.where(mask, 0.0, -math.inf).to(scores.dtype)
    return dropout(scores.softmax(dim=-1), p) @ values
