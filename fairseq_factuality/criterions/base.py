"""What every criterion here shares: its contract with the task, cross-entropy, and its logs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import torch
from fairseq import metrics, utils
from fairseq.criterions import FairseqCriterion
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss
from fairseq.dataclass import ChoiceEnum, FairseqDataclass
from omegaconf import II
from torch import Tensor

from ..data.marks import error_bits
from ..data.selection import Needs, Selection, pools_of
from ..data.store import TARGET, Split
from ..errors import InputError
from ..models.summarizer import States
from ..objectives.tokens import sum_by

Sample = dict[str, Any]
Log = dict[str, Any]
Result = tuple[Tensor, int, Log]

ArticleWeight: Any = ChoiceEnum(["tokens", "equal"])


def flag(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


def require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)


@dataclass
class CriterionConfig(FairseqDataclass):
    label_smoothing: float = flag(0.0, "probability that cross-entropy spreads over other tokens")
    article_weight: ArticleWeight = flag(
        "tokens", "an article weighs as its reference's tokens, or all weigh the same"
    )
    sentence_avg: bool = II("optimization.sentence_avg")


@dataclass
class SpanConfig(CriterionConfig):
    """For criterions that read error spans."""

    penalize_world_knowledge: bool = flag(
        False, "count spans that are true, but not in the article, as errors"
    )


def error_marks(cfg: SpanConfig) -> int:
    return error_bits(world_knowledge=cfg.penalize_world_knowledge)


class Tokens(NamedTuple):
    """Tokens whose logits a loss reads."""

    logits: Tensor
    target: Tensor
    marks: Tensor
    summary: Tensor
    article: Tensor
    likelihood: Tensor | None = None  # the stored log-probability under the reference model


class FactualCriterion(FairseqCriterion):
    """A loss that is a sum over articles, so that no split of a batch changes the update."""

    # Each logged mean, with the key of its denominator. Losses are logged in bits, as in fairseq.
    LOSSES: ClassVar[Mapping[str, str]] = {}
    MEANS: ClassVar[Mapping[str, str]] = {}

    uses_projection = False

    def __init__(self, cfg: CriterionConfig, task: Any) -> None:
        super().__init__(task)
        self.cfg = cfg

    def needs(self, split: Split) -> Needs:
        return Needs(pools_of(split, TARGET))

    def check_training_data(self, selection: Selection) -> None:
        """Raise InputError if this criterion could learn nothing from the data."""

    def run(self, model: Any, sample: Sample) -> tuple[Tokens, Tokens, States]:
        """The tokens of the references, those of the other summaries, and the decoder's states."""
        columns = dict(sample["scored"])
        index = columns.pop("index")
        logits, states = model(**sample["net_input"], logits_at=index, project=self.uses_projection)
        sizes = [sample["ntokens"], len(index) - sample["ntokens"]]
        parts = {name: column.split(sizes) for name, column in columns.items()}
        # Splitting off nothing would still copy the logits' gradient.
        parts["logits"] = (
            logits.split(sizes)
            if all(sizes)
            else [logits if n else logits[:0].detach() for n in sizes]
        )
        references, others = (Tokens(**{k: v[i] for k, v in parts.items()}) for i in range(2))
        return references, others, states

    def cross_entropy(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """Each token's label-smoothed loss and negative log-likelihood."""
        log_probs = tokens.logits.log_softmax(dim=-1, dtype=torch.float32)
        smoothing = self.cfg.label_smoothing
        return label_smoothed_nll_loss(log_probs, tokens.target, smoothing, reduce=False)

    def weigh_articles(
        self,
        sample: Sample,
        references: Tokens,
        token_losses: Tensor,
        *,
        summed: Tensor | float = 0.0,
        per_token: Tensor | float = 0.0,
        **sums: Tensor | int,
    ) -> Result:
        """The references' losses, plus two terms for each article.

        `summed` is on the scale of a sum over tokens. `per_token` is on the scale of a mean, so it
        counts once for each token of the article's reference.
        """
        articles = sample["nsentences"]
        lengths = sum_by(torch.ones_like(token_losses), references.article, articles)
        losses = sum_by(token_losses, references.article, articles) + summed + lengths * per_token
        if self.cfg.article_weight == "equal":
            return self.result(sample, (losses / lengths).sum(), articles, **sums)
        size = articles if self.cfg.sentence_avg else sample["ntokens"]
        return self.result(sample, losses.sum(), size, **sums)

    def result(
        self, sample: Sample, loss: Tensor, sample_size: int, **sums: Tensor | int
    ) -> Result:
        """What fairseq expects of `forward`. Sums stay on the device until they are logged."""
        log = {"ntokens": sample["ntokens"], "nsentences": sample["nsentences"]}
        log |= {"loss": loss, "sample_size": sample_size, **sums}
        detached = {k: v.detach() if torch.is_tensor(v) else v for k, v in log.items()}
        return loss, sample_size, detached

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[Log]) -> None:
        def total(key: str) -> float:
            return float(sum(log.get(key, 0) for log in logging_outputs))

        losses = {"loss": "sample_size", "nll_loss": "ntokens", **cls.LOSSES}
        for means, unit in ((losses, math.log(2)), (cls.MEANS, 1)):
            for key, denominator in means.items():
                if count := total(denominator):
                    metrics.log_scalar(key, total(key) / count / unit, count, round=3)
        if total("ntokens"):
            metrics.log_derived("ppl", lambda meters: utils.get_perplexity(meters["nll_loss"].avg))

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True
