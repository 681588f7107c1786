"""The operations whose best form depends on the device.

On a GPU each is PyTorch's own fused kernel. `cpu_kernels` computes the same things, faster than
PyTorch does on a CPU.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from . import cpu_kernels


def tune_for(device: str) -> None:
    """Settings of the whole process, for running models on that device."""
    if device == "cpu":
        cpu_kernels.keep_freed_memory()
    else:  # cuDNN compiles a plan for each new shape, and few of our batches share one
        torch.backends.cuda.enable_cudnn_sdp(False)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """F.linear for packed tokens, of shape (tokens, width)."""
    if cpu_kernels.suits_onednn(x) and not torch.is_autocast_enabled("cpu"):
        return cpu_kernels.OneDnnLinear.apply(x, weight, bias)
    if cpu_kernels.suits_transposing(x) and not torch.is_grad_enabled():
        return cpu_kernels.transposed_linear(x, weight, bias)
    return F.linear(x, weight, bias)


def tied_lookup(table: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
    """The tokens' rows, and the table as the output layer should take it."""
    if table.is_cpu:
        return cpu_kernels.TiedLookup.apply(table, tokens)
    return F.embedding(tokens, table), table


def dropout(x: Tensor, p: float) -> Tensor:
    if p == 0:
        return x
    if x.is_cpu:
        return (x * cpu_kernels.draw_kept(x.shape, p)).mul_(cpu_kernels.dropout_scale(p))
    return F.dropout(x, p)


def attention(
    queries: Tensor, keys: Tensor, values: Tensor, *, mask: Tensor | None, causal: bool, p: float
) -> Tensor:
    """Attention over (rows, heads, tokens, width). `mask` is true at the keys to read.

    It is (rows, keys) or (rows, queries, keys). Causal attention takes none: padding is on the
    right, where no real query looks.
    """
    if mask is not None:
        mask = mask.view(len(mask), 1, -1, mask.size(-1))
    if p > 0 and queries.is_cpu:  # where PyTorch's fused kernel has no dropout
        if causal:
            mask = torch.ones(1, 1, queries.size(2), keys.size(2), dtype=torch.bool).tril_()
        return cpu_kernels.AttentionWithDropout.apply(queries, keys, values, mask, p)
    return F.scaled_dot_product_attention(queries, keys, values, mask, p, is_causal=causal)
