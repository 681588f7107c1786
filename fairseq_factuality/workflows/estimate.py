"""How long a model takes over an article, on this machine."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..models.devices import Device
from ..models.loading import load_model

_CPU_TRIALS, _GPU_TRIALS = 8, 64
# Of mining an article and training on it, in beam searches; measured with bart-base on a CPU.
LEARNING_COST = 3.5


def seconds_to_decode(
    texts: Sequence[str], name: str, device: Device, search: Mapping[str, Any], most: int | None
) -> float:
    """The mean over the first few `texts`, each cut to `most` tokens."""
    import torch

    from ..generation import summarize
    from ..generation.articles import Articles

    model = load_model(name, device)
    decoding = replace(model.profile.decoding, **search)
    texts = texts[: _CPU_TRIALS if device.name == "cpu" else _GPU_TRIALS]
    summarize.search(Articles(["Warm up."], model), replace(decoding, min_len=0, max_len_b=2))
    started = time.perf_counter()
    summarize.search(Articles(texts, model, most), decoding)
    seconds = time.perf_counter() - started
    del model
    torch.cuda.empty_cache()  # the steps run in other processes
    return seconds / len(texts)
