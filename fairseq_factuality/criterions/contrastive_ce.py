"""CLIFF: cross-entropy on the reference, plus a contrast of positives with negatives."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import ChoiceEnum
from torch import Tensor

from ..data.packing import pad
from ..data.selection import Needs, Selection
from ..data.store import NEGATIVE
from ..errors import InputError
from ..objectives import contrastive
from .base import CriterionConfig, FactualCriterion, Log, Sample

ArticleWeight: Any = ChoiceEnum(["tokens", "equal"])


@dataclass
class ContrastiveConfig(CriterionConfig):
    contrastive_weight: float = field(
        default=1.0, metadata={"help": "weight of the contrastive term; 0 is plain cross-entropy"}
    )
    contrastive_temperature: float = field(
        default=1.0, metadata={"help": "divides the cosine similarities"}
    )
    article_weight: ArticleWeight = field(
        default="tokens",
        metadata={"help": "an article weighs as its reference's tokens, or all weigh the same"},
    )
    no_second_view: bool = field(
        default=False,
        metadata={"help": "do not repeat a reference under dropout when it is the only positive"},
    )


@register_criterion("contrastive_ce", dataclass=ContrastiveConfig)
class ContrastiveCriterion(FactualCriterion):
    LOSSES: ClassVar = {"ce_loss": "ntokens", "contrastive_loss": "contrasted"}
    MEANS: ClassVar = {
        "pos_sim": "positive_pairs",
        "neg_sim": "negative_pairs",
        "contrasted": "nsentences",
    }
    cfg: ContrastiveConfig

    def __init__(self, cfg: ContrastiveConfig, task: Any) -> None:
        super().__init__(cfg, task)
        if cfg.contrastive_weight < 0 or cfg.contrastive_temperature <= 0:
            raise InputError(
                "--contrastive-weight is negative or --contrastive-temperature is not positive. "
                "The paper uses 1 for both."
            )
        self.contrasts = self.uses_projection = cfg.contrastive_weight > 0
        if self.contrasts:
            self.needs = Needs(positives=True, negatives=True, second_view=not cfg.no_second_view)

    def check_training_data(self, selection: Selection) -> None:
        if self.contrasts and not selection.has_contrast.any():
            selection.require_negatives()
            raise InputError(
                "no article with negatives has a second positive, so nothing would be contrasted. "
                "Add positives, or drop --no-second-view."
            )

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> tuple[Tensor, int, Log]:
        references, articles = sample["reference_tokens"], sample["nsentences"]
        logits, output = model(
            **sample["net_input"], logits_at=references, project=self.uses_projection
        )
        smoothed, nll = self.cross_entropy(logits, sample["tokens"]["target"][references])
        article = sample["summaries"]["article"][sample["tokens"]["summary"][references]]
        losses = contrastive.sum_by_article(smoothed, article, articles)
        lengths = contrastive.sum_by_article(torch.ones_like(smoothed), article, articles)
        sums = {"ce_loss": smoothed.sum(), "nll_loss": nll.sum()}
        if self.contrasts:
            terms, contrast_sums = self._contrast(output["projected"], sample)
            losses = losses + self.cfg.contrastive_weight * lengths * terms
            sums |= contrast_sums
        if self.cfg.article_weight == "equal":
            return self.result(sample, (losses / lengths).sum(), articles, **sums)
        size = articles if self.cfg.sentence_avg else sample["ntokens"]
        return self.result(sample, losses.sum(), size, **sums)

    def _contrast(self, states: Tensor, sample: Sample) -> tuple[Tensor, dict[str, Tensor]]:
        """Each article's contrastive term, and the sums to log."""
        summaries, articles = sample["summaries"], sample["nsentences"]
        padded = pad(states, sample["net_input"]["packed"]["summaries"]["grid"])
        # As in the authors' BART code, the state that predicts EOS is left out.
        pooled = (
            torch.arange(padded.size(1), device=padded.device) < summaries["length"][:, None] - 1
        )
        similarities = contrastive.cosine_similarities(contrastive.mean_pool(padded, pooled))
        pairs = contrastive.summary_pairs(summaries["article"], summaries["role"] != NEGATIVE)
        terms = contrastive.contrastive_loss(
            similarities, pairs, summaries["article"], articles, self.cfg.contrastive_temperature
        )
        has_both = (pairs.positive.any(dim=1) & pairs.negative.any(dim=1)).long()
        contrasted = contrastive.sum_by_article(has_both, summaries["article"], articles) > 0
        return terms, {
            "contrastive_loss": (terms * contrasted).sum(),
            "contrasted": contrasted.sum(),
            "pos_sim": (similarities * pairs.positive).sum(),
            "positive_pairs": pairs.positive.sum(),
            "neg_sim": (similarities * pairs.negative).sum(),
            "negative_pairs": pairs.negative.sum(),
        }


# fairseq wants a class for each name, and refuses to resume under another class name.
@register_criterion("contrastive_label_smoothed", dataclass=ContrastiveConfig)
class ContrastiveLabelSmoothedCriterion(ContrastiveCriterion):
    @classmethod
    def build_criterion(cls, cfg: ContrastiveConfig, task: Any) -> ContrastiveCriterion:
        return ContrastiveCriterion(cfg, task)
