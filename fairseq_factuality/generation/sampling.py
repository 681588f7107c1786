"""Nucleus sampling after a prefix, for any number of prefixes of each article."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..data.packing import grid_of
from ..models.summarizer import Summarizer
from ..text.subwords import BOS, EOS, PAD, UNK
from .articles import batches_of

_FIRST_CANDIDATES = 64


class Prompt(NamedTuple):
    prefix: list[int]  # the start of the summary, without BOS
    most_tokens: int  # prefix included
    seed: str  # each sample has its own, so that its neighbours in a batch make no difference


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
    owner = [article for article, group in enumerate(groups) for _ in group]
    active = list(range(len(prompts)))
    cache = model.decoder.start(model.encoder(sources), grid_of([*map(len, groups)], device))
    for position in range(max(limits)):
        latest = torch.tensor([written[row][position] for row in active], device=device)
        states = model.decoder.step(latest, position, cache)
        if free := [i for i, row in enumerate(active) if len(written[row]) == position + 1]:
            logits = model.output_layer(states[free])
            uniform = torch.tensor([draws[active[i]].random() for i in free], device=device)
            for i, token in zip(free, nucleus_choice(logits, top_p, uniform).tolist(), strict=True):
                written[active[i]].append(token)
        going = [
            i
            for i, row in enumerate(active)
            if written[row][position + 1] != EOS and position + 1 < limits[row]
        ]
        if not going:
            break
        if len(going) < len(active):
            before = list(dict.fromkeys(owner[row] for row in active))
            active = [active[i] for i in going]
            counts = Counter(owner[row] for row in active)
            kept = torch.tensor([before.index(article) for article in counts], device=device)
            cache.select(
                torch.tensor(going, device=device), kept, grid_of([*counts.values()], device)
            )
    return [tokens[len(lead) : -1] if tokens[-1] == EOS else None for tokens in written]


def nucleus_choice(logits: Tensor, top_p: float, uniform: Tensor) -> Tensor:
    """Draws among the fewest tokens that hold `top_p`, by where `uniform` falls in their mass."""
    logits[:, [BOS, PAD, UNK]] = -torch.inf
    probs, count = logits.softmax(dim=1, dtype=torch.float32), _FIRST_CANDIDATES
    while True:  # sorting the whole vocabulary would cost more than the decoder does
        top, tokens = probs.topk(min(count, probs.size(1)))
        running = top.cumsum(dim=1)
        if count >= probs.size(1) or running[:, -1].min() >= top_p:
            break
        count *= 16
    last = (running < top_p).sum(dim=1, keepdim=True).clamp(max=top.size(1) - 1)
    chosen = (running <= uniform[:, None] * running.gather(1, last)).sum(dim=1, keepdim=True)
    return tokens.gather(1, chosen.minimum(last)).squeeze(1)
