"""Shortens the start of fairseq's programs, which put their flags into OmegaConf's trees."""

import copy
from types import SimpleNamespace
from typing import Any

import omegaconf
from omegaconf import basecontainer


def copy_without_parent(node: Any) -> Any:
    """To assign a node, OmegaConf 2.0 copies the whole tree around it, and keeps only the node."""
    parent = node._get_parent()
    return copy.deepcopy(node, {id(parent): parent})


def apply() -> None:
    if omegaconf.__version__.startswith("2.0"):
        basecontainer.copy = SimpleNamespace(deepcopy=copy_without_parent)  # type: ignore[assignment]
