"""RegenEnt and RegenRel (CLIFF, section 5.3): the summarizer continues the reference's prefix."""

from collections.abc import Sequence

from ..generation.sampling import Prompt, sample
from .base import Work
from .beams import articles_of
from .rewriting import Entities, Relations, Rewriting, Site

_ROOM_TO_GROW = 20  # tokens
_USUAL_TOKENS = 4096  # an article has a row for every sample of every prefix


class _Regeneration(Rewriting):
    def distinct(self, sites: list[Site]) -> list[Site]:
        """Only where a site starts matters."""
        return [((start, start),) for start in sorted({site[0][0] for site in sites})]

    def rewrite(self, jobs: Sequence[tuple[Work, list[Site]]]) -> list[list[str | None]]:
        options, model = self.options, self.options.summarizer
        subwords, longest = model.profile.subwords, options.decoding_with().max_len_b
        articles = articles_of([work for work, _ in jobs], options)
        prompts = []
        for work, sites in jobs:
            prefixes = subwords.encode([work.reference[: site[0][0]].rstrip(" ") for site in sites])
            prompts.append(
                [
                    Prompt(ids, max(longest, len(ids) + _ROOM_TO_GROW), f"{work.seed} {site} {n}")
                    for site, ids in zip(sites, prefixes, strict=True)
                    for n in range(options.samples)
                ]
            )
        most_tokens = options.sampling_tokens(model, _USUAL_TOKENS)
        return [
            [None if ids is None else subwords.decode(ids) for ids in samples]
            for samples in sample(model, articles.tokens, prompts, options.top_p, most_tokens)
        ]


class RegenEnt(_Regeneration):
    name, anchor_type = "regenent", Entities


class RegenRel(_Regeneration):
    name, anchor_type = "regenrel", Relations
