"""Thin fairseq adapters over `objectives`. Importing a module registers its criterion."""

from . import contrastive_ce  # noqa: F401
