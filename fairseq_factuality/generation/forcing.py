"""The probabilities that a model gives to summaries that are already written."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..data.packing import PackedGroups, pack_groups
from ..models.summarizer import Summarizer
from ..objectives.tokens import log_probabilities
from ..text.subwords import without_spaces
from .articles import Articles
from .confidence import Hypothesis, Token

_LOGIT_ROWS = 1024


@torch.inference_mode()
def forced_log_probs(
    model: Summarizer, packed: PackedGroups, index: Tensor, targets: Tensor
) -> Tensor:
    """For the packed tokens in `index`. Their logits are never all in memory at once."""
    _, output = model(None, None, None, packed=packed, logits_at=index[:0])
    pieces = zip(
        output["states"][index].split(_LOGIT_ROWS), targets.split(_LOGIT_ROWS), strict=True
    )
    return torch.cat([log_probabilities(model.output_layer(states), t) for states, t in pieces])


def force_tokens(
    model: Summarizer, articles: Sequence[list[int]], summaries: Sequence[Sequence[list[int]]]
) -> Sequence[Tensor]:
    """The log-probabilities of each article's framed summaries, one summary after another."""
    start, flat = model.profile.start_token, [tokens for group in summaries for tokens in group]
    targets = torch.tensor([token for tokens in flat for token in tokens])
    inputs = [[[start, *tokens[:-1]] for tokens in group] for group in summaries]
    batch = {"packed": pack_groups(articles, inputs), "index": torch.arange(len(targets))}
    log_probs = forced_log_probs(model, **model.to_own_device(batch | {"targets": targets}))
    return log_probs.split([len(tokens) for tokens in flat])


def force(
    articles: Articles, summaries: Sequence[Sequence[str]], max_tokens: int
) -> list[list[Hypothesis]]:
    """Each article needs at least one summary. Offsets are those of the texts as given."""
    profile, found = articles.model.profile, {}
    for indices, _ in articles.batches(max_tokens):
        encodings = [profile.subwords.encode_with_offsets(summaries[i]) for i in indices]
        framed = [[profile.frame_summary(e.ids, profile.positions) for e in g] for g in encodings]
        values = iter(force_tokens(articles.model, [articles.tokens[i] for i in indices], framed))
        for index, group in zip(indices, encodings, strict=True):
            found[index] = [
                _placed(text, encoding.offsets, next(values)[int(profile.target_bos) :])
                for text, encoding in zip(summaries[index], group, strict=True)
            ]
    return [found[index] for index in range(len(found))]


def _placed(text: str, offsets: Sequence[tuple[int, int]], log_probs: Tensor) -> Hypothesis:
    pairs = zip(offsets, log_probs[:-1].exp().tolist(), strict=False)  # the text may have been cut
    tokens = [Token(*without_spaces(text, *place), prob) for place, prob in pairs]
    return Hypothesis(text, log_probs.mean().item(), tokens)
