"""Cross-entropy that passes over a reference's unsupported spans (Goyal and Durrett 2021)."""

from typing import Any, ClassVar

from fairseq.criterions import register_criterion

from ..data.selection import Selection
from ..data.store import TARGET
from .base import FactualCriterion, Result, Sample, SpanConfig, error_marks, require


@register_criterion("masked_ce", dataclass=SpanConfig)
class MaskedCriterion(FactualCriterion):
    MEANS: ClassVar = {"masked": "ntokens", "masked_prob": "masked"}
    cfg: SpanConfig

    def check_training_data(self, selection: Selection) -> None:
        split = selection.split
        require(
            bool((split.has_role(TARGET) & split.has_marks(error_marks(self.cfg))).any()),
            f"no reference in {split} has an error span, so nothing would be masked. Mark them "
            "with `fairseq-factuality augment --strategy unsupported` and binarize again.",
        )

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        references, _, _ = self.run(model, sample)
        smoothed, nll = self.cross_entropy(references)
        masked = references.marks & error_marks(self.cfg) > 0
        return self.weigh_articles(
            sample,
            references,
            smoothed * ~masked,
            nll_loss=nll.sum(),
            masked=masked.sum(),
            masked_prob=((-nll).exp() * masked).sum(),
        )
