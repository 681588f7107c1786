"""CPU forms of the operations in `kernels`."""

import ctypes
import math
import platform
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

# MKL, behind F.linear, leaves AVX-512 unused on AMD processors. oneDNN does not.
_HAS_WIDE_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")
)
_FEW_ROWS = 192
_RANDOM_LEVELS = 1 << 16
_SCORES_IN_CACHE, _SCORES_WORTH_ONEDNN = 1 << 20, 1 << 17
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


@cache
def keep_freed_memory() -> None:
    """glibc returns large freed tensors to the system, to be faulted in again next step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, -1)


def suits_onednn(x: Tensor) -> bool:
    usable = _HAS_WIDE_ONEDNN and bool(torch.backends.mkldnn.enabled)
    return usable and x.is_cpu and x.dtype == torch.float32 and x.numel() > 0


def _onednn_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


def suits_transposing(x: Tensor) -> bool:
    return x.is_cpu and x.dtype == torch.float32 and x.dim() == 2 and len(x) <= _FEW_ROWS


def transposed_linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """With few rows, MKL shares the work among threads only if the weights come first."""
    product = weight @ x.T if bias is None else torch.addmm(bias[:, None], weight, x.T)
    return product.T.contiguous()


class OneDnnLinear(torch.autograd.Function):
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


class TiedLookup(torch.autograd.Function):
    """Adds the rows' gradient into the output layer's, with no second vocabulary-sized tensor."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(tokens)
        return table.index_select(0, tokens), table.view_as(table)

    @staticmethod
    def backward(ctx: Any, for_rows: Tensor, for_table: Tensor) -> tuple[Tensor, None]:
        return for_table.index_add_(0, ctx.saved_tensors[0], for_rows), None


def _dropped_levels(p: float) -> int:
    return min(round(p * _RANDOM_LEVELS), _RANDOM_LEVELS - 1)


def dropout_scale(p: float) -> float:
    return _RANDOM_LEVELS / (_RANDOM_LEVELS - _dropped_levels(p))


def draw_kept(shape: torch.Size, p: float) -> Tensor:
    """Bytes that are 0 with probability `p`, else 1. One 64-bit draw serves four of them."""
    # NumPy's generator is several times as fast as torch's, whose seed it follows.
    generator = np.random.SFC64(int(torch.randint(1 << 62, ())))
    levels = generator.random_raw(math.ceil(shape.numel() / 4)).view(np.uint16)[: shape.numel()]
    return torch.from_numpy((levels >= _dropped_levels(p)).view(np.uint8)).view(shape)


class AttentionWithDropout(torch.autograd.Function):
    """Works on a few heads at a time, and keeps a byte for each score instead of three floats."""

    @staticmethod
    def forward(
        ctx: Any, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, p: float
    ) -> Tensor:
        ctx.scale, ctx.keep_scale = queries.size(3) ** -0.5, dropout_scale(p)
        queries, keys, values = (x.contiguous() for x in (queries * ctx.scale, keys, values))
        bias = None
        if mask is not None:
            bias = torch.where(mask, 0.0, -math.inf).to(queries.dtype)
            bias = bias.expand(*queries.shape[:2], -1, -1)
        output, kept = torch.empty_like(queries), []
        for block in _blocks(queries, keys):
            weights = _weights(queries, keys, bias, block)
            kept.append(draw_kept(weights.shape, p))
            output[block] = _product(weights.mul_(kept[-1]), values[block])
        output *= ctx.keep_scale
        ctx.save_for_backward(queries, keys, values, bias, output, *kept)
        return output

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        queries, keys, values, bias, output, *kept = ctx.saved_tensors
        mean_grad = (grad * output).sum(dim=3, keepdim=True)  # softmax's, under each row's weights
        grad = (grad * ctx.keep_scale).contiguous()
        for_queries, for_keys, for_values = map(torch.empty_like, (queries, keys, values))
        for block, keep in zip(_blocks(queries, keys), kept, strict=True):
            weights = _weights(queries, keys, bias, block)
            surviving = weights * keep
            for_values[block] = _product(grad[block].mT, surviving).mT
            for_scores = _product(grad[block], values[block].mT).mul_(surviving)
            for_scores.addcmul_(weights, mean_grad[block], value=-1)
            for_queries[block] = _product(for_scores, keys[block])
            for_keys[block] = _product(queries[block].mT, for_scores).mT
        return for_queries.mul_(ctx.scale), for_keys, for_values, None, None


def _blocks(queries: Tensor, keys: Tensor) -> Iterator[tuple[slice, slice]]:
    """Rows and heads whose scores fit in the cache together."""
    rows, heads, length, _ = queries.shape
    scores = length * keys.size(2)
    alone = scores >= _SCORES_WORTH_ONEDNN and suits_onednn(queries)
    together = 1 if alone else max(_SCORES_IN_CACHE // scores, 1)
    row_step, head_step = max(together // heads, 1), min(together, heads)
    for row in range(0, rows, row_step):
        for head in range(0, heads, head_step):
            yield slice(row, row + row_step), slice(head, head + head_step)


def _weights(
    queries: Tensor, keys: Tensor, bias: Tensor | None, block: tuple[slice, slice]
) -> Tensor:
    scores = _product(queries[block], keys[block].mT)
    return (scores if bias is None else scores.add_(bias[block])).softmax(dim=3)


def _product(a: Tensor, b: Tensor) -> Tensor:
    if a.shape[:2] == (1, 1) and suits_onednn(a):
        return _onednn_linear(a[0, 0], b[0, 0].T)[None, None]
    return a @ b
