"""What every criterion here shares: its contract with the task, and its logs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from fairseq import metrics, utils
from fairseq.criterions import FairseqCriterion
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss
from fairseq.dataclass import FairseqDataclass
from omegaconf import II
from torch import Tensor

from ..data.selection import Needs, Selection

Sample = dict[str, Any]
Log = dict[str, Any]


@dataclass
class CriterionConfig(FairseqDataclass):
    label_smoothing: float = field(
        default=0.0, metadata={"help": "probability that cross-entropy spreads over other tokens"}
    )
    sentence_avg: bool = II("optimization.sentence_avg")


class FactualCriterion(FairseqCriterion):
    """A loss that is a sum over articles, so that no split of a batch changes the update."""

    # Each logged mean, with the key of its denominator. Losses are logged in bits, as in fairseq.
    LOSSES: ClassVar[Mapping[str, str]] = {}
    MEANS: ClassVar[Mapping[str, str]] = {}

    needs = Needs()
    uses_projection = False

    def __init__(self, cfg: CriterionConfig, task: Any) -> None:
        super().__init__(task)
        self.cfg = cfg

    def check_training_data(self, selection: Selection) -> None:
        """Raise InputError if this criterion could learn nothing from the data."""

    def cross_entropy(self, logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's label-smoothed loss and negative log-likelihood."""
        log_probs = logits.log_softmax(dim=-1, dtype=torch.float32)
        return label_smoothed_nll_loss(log_probs, targets, self.cfg.label_smoothing, reduce=False)

    def result(
        self, sample: Sample, loss: Tensor, sample_size: int, **sums: Tensor | int
    ) -> tuple[Tensor, int, Log]:
        """What fairseq expects of `forward`. Sums stay on the device until they are logged."""
        log = {"ntokens": sample["ntokens"], "nsentences": sample["nsentences"]}
        log |= {"loss": loss, "sample_size": sample_size, **sums}
        return (
            loss,
            sample_size,
            {k: v.detach() if torch.is_tensor(v) else v for k, v in log.items()},
        )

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
