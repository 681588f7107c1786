"""Lets Hydra 1.0, which fairseq reads its flags with, find its own plugins on Python 3.12."""

import pkgutil
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import hydra
from hydra.core import plugins


def walk_packages(**options: Any) -> Iterator[tuple[Any, str, bool]]:
    """Hydra calls each finder's `find_module`, which Python no longer has."""
    for finder, name, is_package in pkgutil.walk_packages(**options):
        spec: Any = finder.find_spec(name, None)
        yield SimpleNamespace(find_module=lambda _, loader=spec.loader: loader), name, is_package


def apply() -> None:
    if hydra.__version__.startswith("1.0"):
        plugins.pkgutil = SimpleNamespace(walk_packages=walk_packages)  # type: ignore[assignment]
