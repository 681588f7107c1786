"""MaskEnt and MaskRel (CLIFF, section 5.2): pretrained BART fills in part of the reference."""

from collections.abc import Sequence

from ..errors import InputError
from ..generation.sampling import Prompt, sample
from .base import Work
from .rewriting import Entities, Relations, Rewriting, Site

_ROOM_TO_GROW = 20  # tokens
# Every row has an input of its own, so fewer fit in a batch than articles would.
_USUAL_TOKENS = 2048


class _Masking(Rewriting):
    def rewrite(self, jobs: Sequence[tuple[Work, list[Site]]]) -> list[list[str | None]]:
        options, model = self.options, self.options.infiller
        profile, subwords = model.profile, model.profile.subwords
        if "<mask>" not in profile.symbols:
            raise InputError(
                f"{options.infill_model} has no <mask> token. Fill in with a pretrained BART, "
                "such as facebook/bart-base."
            )
        mask, inputs, prompts = profile.symbols.index("<mask>"), [], []
        for work, sites in jobs:
            (whole,) = subwords.encode([work.reference])
            for site in sites:
                first, *rest = subwords.encode(_around(work.reference, site))
                masked = first + [token for piece in rest for token in (mask, *piece)]
                inputs.append(profile.frame_source(masked, profile.positions))
                seeds = (f"{work.seed} {site} {n}" for n in range(options.samples))
                prompts.append([Prompt(first, len(whole) + _ROOM_TO_GROW, seed) for seed in seeds])
        most_tokens = options.sampling_tokens(model, _USUAL_TOKENS)
        filled = iter(sample(model, inputs, prompts, options.top_p, most_tokens))
        return [
            [None if ids is None else subwords.decode(ids) for _ in sites for ids in next(filled)]
            for _, sites in jobs
        ]


def _around(text: str, site: Site) -> list[str]:
    """What stays between the masks. A mask takes the space before it, and adjacent masks merge."""
    edges = [0, *(edge for stretch in site for edge in stretch), len(text)]
    first, *between, last = (
        text[a:b].rstrip(" ") for a, b in zip(edges[::2], edges[1::2], strict=True)
    )
    return [first, *filter(None, between), last]


class MaskEnt(_Masking):
    name, anchor_type = "maskent", Entities


class MaskRel(_Masking):
    name, anchor_type = "maskrel", Relations
