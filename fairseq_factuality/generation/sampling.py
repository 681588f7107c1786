"""Nucleus sampling after a prefix, for any number of prefixes of each article."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..data.packing import full_grid, grid_of
from ..models.memories import Cache
from ..models.summarizer import Summarizer
from ..text.subwords import BOS, EOS, PAD, UNK
from .articles import batches_of

_FIRST_CANDIDATES = 64


class Prompt(NamedTuple):
    prefix: list[int]  # the start of the summary, without BOS
    most_tokens: int  # prefix included
    seed: str  # each sample has its own, so that its neighbours in a batch make no difference


class _Row(NamedTuple):
    article: int
    parent: int  # its row in the step before
    samples: list[int]


@torch.inference_mode()
def sample(
    model: Summarizer,
    articles: Sequence[list[int]],
    prompts: Sequence[Sequence[Prompt]],
    top_p: float,
    max_tokens: int,
) -> list[list[list[int] | None]]:
    """The tokens for each prompt of each framed article; None where it reached no end.

    An article is encoded once. Each needs at least one prompt.
    """
    found: dict[int, list[list[int] | None]] = {}
    for indices, batch in batches_of(articles, model, max_tokens):
        groups = [prompts[index] for index in indices]
        rows = iter(_sample_batch(model, batch["net_input"]["src_tokens"], groups, top_p))
        found |= {index: [next(rows) for _ in prompts[index]] for index in indices}
    return [found[index] for index in range(len(found))]


def _sample_batch(
    model: Summarizer, sources: Tensor, groups: Sequence[Sequence[Prompt]], top_p: float
) -> list[list[int] | None]:
    profile, device = model.profile, sources.device
    prompts = [prompt for group in groups for prompt in group]
    lead = [profile.start_token] + [BOS] * profile.target_bos
    written = [lead + prompt.prefix for prompt in prompts]
    limits = [min(len(lead) + prompt.most_tokens, profile.positions) for prompt in prompts]
    draws = [random.Random(prompt.seed) for prompt in prompts]
    # Samples that are the same so far share a row of the decoder.
    numbers = iter(range(len(prompts)))
    rows = [_Row(i, i, [next(numbers) for _ in group]) for i, group in enumerate(groups)]
    cache = model.decoder.start(model.encoder(sources), full_grid(len(rows), 1))
    for position in range(max(limits)):
        latest = torch.tensor([written[row.samples[0]][position] for row in rows], device=device)
        states = model.decoder.step(latest, position, cache)
        free = [
            (i, n)
            for i, row in enumerate(rows)
            for n in row.samples
            if len(written[n]) == position + 1
        ]
        if free:
            distinct, places = torch.tensor([i for i, _ in free]).unique(return_inverse=True)
            logits = model.output_layer(states[distinct])[places]
            uniform = torch.tensor([draws[n].random() for _, n in free], device=device)
            tokens = nucleus_choice(logits, top_p, uniform).tolist()
            for (_, n), token in zip(free, tokens, strict=True):
                written[n].append(token)
        branches: dict[tuple[int, int], _Row] = {}
        for i, row in enumerate(rows):
            for n in row.samples:
                if (token := written[n][position + 1]) != EOS and position + 1 < limits[n]:
                    branches.setdefault((i, token), _Row(row.article, i, [])).samples.append(n)
        if not branches:
            break
        before, rows = rows, list(branches.values())
        _follow(cache, before, rows, device)
    return [tokens[len(lead) : -1] if tokens[-1] == EOS else None for tokens in written]


def _follow(cache: Cache, before: list[_Row], rows: list[_Row], device: torch.device) -> None:
    parents = [row.parent for row in rows]
    if parents != list(range(len(before))):
        places = {article: i for i, article in enumerate(dict.fromkeys(r.article for r in before))}
        counts = Counter(row.article for row in rows)
        kept = torch.tensor([places[article] for article in counts], device=device)
        cache.select(
            torch.tensor(parents, device=device), kept, grid_of([*counts.values()], device)
        )


def nucleus_choice(logits: Tensor, top_p: float, uniform: Tensor) -> Tensor:
    """Draws among the fewest tokens that hold `top_p`, by where `uniform` falls in their mass."""
    logits[:, [BOS, PAD, UNK]] = -torch.inf
    return _among_best(
        logits.softmax(dim=1, dtype=torch.float32), top_p, uniform, _FIRST_CANDIDATES
    )


def _among_best(probs: Tensor, top_p: float, uniform: Tensor, count: int) -> Tensor:
    """Sorting the whole vocabulary would cost more than the decoder does."""
    top, tokens = probs.topk(min(count, probs.size(1)))
    running = top.cumsum(dim=1)
    last = (running < top_p).sum(dim=1, keepdim=True).clamp(max=top.size(1) - 1)
    chosen = (running <= uniform[:, None] * running.gather(1, last)).sum(dim=1, keepdim=True)
    choices, short = tokens.gather(1, chosen.minimum(last)).squeeze(1), running[:, -1] < top_p
    if count < probs.size(1) and short.any():
        choices[short] = _among_best(probs[short], top_p, uniform[short], 16 * count)
    return choices
