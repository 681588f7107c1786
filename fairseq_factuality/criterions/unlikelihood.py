"""Cross-entropy on the reference, plus -log(1 - p) on the tokens of negatives."""

from dataclasses import dataclass
from typing import Any, ClassVar

from fairseq.criterions import register_criterion
from fairseq.dataclass import ChoiceEnum

from ..data.selection import Needs, Selection, pools_of
from ..data.store import NEGATIVE, TARGET, Split
from ..objectives.tokens import sum_by
from ..objectives.unlikelihood import unlikelihood
from .base import FactualCriterion, Result, Sample, SpanConfig, error_marks, flag, require

Penalized: Any = ChoiceEnum(["spans", "all"])


@dataclass
class UnlikelihoodConfig(SpanConfig):
    unlikelihood_weight: float = flag(1.0, "weight of the penalty")
    unlikelihood_tokens: Penalized = flag(
        "spans", "penalize a negative's spans (all of it if it lists none), or always all of it"
    )


@register_criterion("unlikelihood", dataclass=UnlikelihoodConfig)
class UnlikelihoodCriterion(FactualCriterion):
    LOSSES: ClassVar = {"ce_loss": "ntokens", "unlikelihood_loss": "penalized_tokens"}
    MEANS: ClassVar = {"penalized_prob": "penalized_tokens"}
    cfg: UnlikelihoodConfig

    def __init__(self, cfg: UnlikelihoodConfig, task: Any) -> None:
        super().__init__(cfg, task)
        require(
            cfg.unlikelihood_weight >= 0, "--unlikelihood-weight is negative. The paper uses 1."
        )

    def needs(self, split: Split) -> Needs:
        pools = pools_of(split, TARGET, NEGATIVE)
        marks = error_marks(self.cfg) if self.cfg.unlikelihood_tokens == "spans" else 0
        if marks:
            pools[NEGATIVE] &= split.has_marks(marks) | ~split.is_checked
        return Needs(pools, all_logits=True, only_marked=marks)

    def check_training_data(self, selection: Selection) -> None:
        selection.require_negatives()

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        references, negatives, _ = self.run(model, sample)
        smoothed, nll = self.cross_entropy(references)
        penalties = unlikelihood(negatives.logits, negatives.target)
        per_article = sum_by(penalties, negatives.article, sample["nsentences"])
        return self.weigh_articles(
            sample,
            references,
            smoothed,
            summed=self.cfg.unlikelihood_weight * per_article,
            ce_loss=smoothed.sum(),
            nll_loss=nll.sum(),
            unlikelihood_loss=penalties.sum(),
            penalized_prob=(1 - (-penalties).exp()).sum(),
            penalized_tokens=len(penalties),
        )
