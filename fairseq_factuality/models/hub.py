"""Models that run in Transformers itself, by hub name or folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..errors import InputError
from .devices import Device


@contextmanager
def transformers_for(name: str) -> Iterator[Any]:
    """The library, kept quiet, with its failures to find `name` put in one line."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} is neither a suitable model on this machine nor one that could be downloaded "
            f"({str(error).splitlines()[0]}). Check the name, or give a local folder or checkpoint."
        ) from None


def load_tokenizer(name: str) -> Any:
    with transformers_for(name) as transformers:
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_pretrained(name: str, auto_class: str, device: Device) -> Any:
    """The model, ready for inference."""
    import torch

    from . import kernels

    with transformers_for(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        dtype = device.dtype(overflows_fp16=config.model_type in ("t5", "mt5", "pegasus"))
        model, report = getattr(transformers, auto_class).from_pretrained(
            name, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
    if lacking := [key for key in report["missing_keys"] if "pooler" not in key]:
        raise InputError(
            f"{name} has no weights for {min(lacking)}, so its outputs would be random. Use a "
            "model that was trained for this task."
        )
    kernels.tune_for(device.name)
    if device.name == "cpu":
        for layer in (m for m in model.modules() if type(m) is torch.nn.Linear):
            layer.forward = partial(kernels.linear, weight=layer.weight, bias=layer.bias)  # type: ignore[method-assign]
    return model.to(device.name).eval().requires_grad_(False)
