"""Makes `import fairseq` work, then applies the other repairs."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any


@contextmanager
def hashable_configs() -> Iterator[None]:
    """fairseq and Hydra 1.0 use config objects as dataclass defaults.

    Python 3.11 refuses a default that is unhashable. A `default_factory` would not do, because
    fairseq's `hydra_init` reads each field's `.default`.
    """
    stock_dataclass = dataclasses.dataclass

    def dataclass(cls: Any = None, /, **options: Any) -> Any:
        if cls is None:
            return lambda cls: dataclass(cls, **options)
        cls = stock_dataclass(cls, **options)
        if cls.__hash__ is None and cls.__module__.partition(".")[0] in ("fairseq", "hydra"):
            cls.__hash__ = object.__hash__
        return cls

    dataclasses.dataclass = dataclass
    try:
        yield
    finally:
        dataclasses.dataclass = stock_dataclass


class _RepairingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with hashable_configs():
            super().exec_module(module)
        from . import checkpoints, command_line, decoding, hydra_plugins, settings, training

        for repairs in (checkpoints, command_line, decoding, hydra_plugins, settings, training):
            repairs.apply()


def repaired_spec(finders: Iterable[Any]) -> ModuleSpec | None:
    """The spec that `finders` give for fairseq, set to load with the repairs."""
    for finder in finders:
        spec = finder.find_spec("fairseq", None)
        if spec is not None:
            # A bare folder named fairseq is a namespace package, with no code to repair.
            if spec.has_location:
                spec.loader = _RepairingLoader(spec.name, spec.origin)
            return spec
    return None
