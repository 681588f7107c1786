"""Thin fairseq adapters over `objectives`. Importing a module registers its criterion."""

from . import (  # noqa: F401
    contrastive_ce,
    gold_factual,
    grounding,
    masked_ce,
    mscl,
    preference,
    unlikelihood,
)
