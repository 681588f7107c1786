"""MSCL: lower the loss of the reference, and raise that of the model's hallucinated summary."""

from dataclasses import dataclass
from typing import Any, ClassVar

from fairseq.criterions import register_criterion

from ..data.selection import Needs, Selection, pools_of
from ..data.store import NEGATIVE, TARGET, Split
from ..objectives.mscl import hallucinated_loss
from ..objectives.tokens import log_probabilities, mean_by
from .base import CriterionConfig, FactualCriterion, Result, Sample, flag, require


@dataclass
class MsclConfig(CriterionConfig):
    mscl_alpha: float = flag(0.8, "the paper's a: the reference's share of the loss")
    mscl_cap: float = flag(4.0, "most -ln p that a negative's token counts for; the paper's is inf")


@register_criterion("mscl", dataclass=MsclConfig)
class MsclCriterion(FactualCriterion):
    LOSSES: ClassVar = {"ce_loss": "ntokens", "negative_nll": "negative_tokens"}
    cfg: MsclConfig

    def __init__(self, cfg: MsclConfig, task: Any) -> None:
        super().__init__(cfg, task)
        require(
            0 <= cfg.mscl_alpha <= 1 and cfg.mscl_cap > 0,
            "--mscl-alpha is outside 0 to 1, or --mscl-cap is not positive. Change it.",
        )

    def needs(self, split: Split) -> Needs:
        return Needs(pools_of(split, TARGET, NEGATIVE), all_logits=True)

    def check_training_data(self, selection: Selection) -> None:
        selection.require_negatives()

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        references, negatives, _ = self.run(model, sample)
        smoothed, nll = self.cross_entropy(references)
        article, role = sample["summaries"]["article"], sample["summaries"]["role"]
        log_probs = log_probabilities(negatives.logits, negatives.target)
        losses = hallucinated_loss(log_probs, negatives.summary, len(role), self.cfg.mscl_cap)
        hallucinated = mean_by(losses, article, sample["nsentences"], weights=role == NEGATIVE)
        return self.weigh_articles(
            sample,
            references,
            self.cfg.mscl_alpha * smoothed,
            per_token=-(1 - self.cfg.mscl_alpha) * hallucinated,
            ce_loss=smoothed.sum(),
            nll_loss=nll.sum(),
            negative_nll=-log_probs.sum(),
            negative_tokens=len(log_probs),
        )
