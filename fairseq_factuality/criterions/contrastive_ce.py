"""CLIFF: cross-entropy on the reference, plus a contrast of positives with negatives."""

from dataclasses import dataclass
from typing import Any, ClassVar

from fairseq.criterions import register_criterion
from fairseq.dataclass import ChoiceEnum
from torch import Tensor

from ..data.marks import IN_ENTITY
from ..data.packing import pad
from ..data.selection import Needs, Selection, pools_of
from ..data.store import NEGATIVE, POSITIVE, TARGET, Split
from ..objectives import contrastive
from ..objectives.tokens import sum_by
from .base import CriterionConfig, FactualCriterion, Result, Sample, flag, require

Pooling: Any = ChoiceEnum(["all", "entity", "last"])


@dataclass
class ContrastiveConfig(CriterionConfig):
    contrastive_weight: float = flag(1.0, "weight of the contrast; 0 is plain cross-entropy")
    contrastive_temperature: float = flag(1.0, "divides the cosine similarities")
    contrastive_pooling: Pooling = flag("all", "the tokens whose states represent a summary")
    no_projection: bool = flag(False, "compare the decoder's states directly, without the MLP")
    in_batch_negatives: bool = flag(False, "also contrast with the other articles' positives")
    no_second_view: bool = flag(
        False, "do not repeat a reference under dropout when it is the only positive"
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
        require(
            cfg.contrastive_weight >= 0 and cfg.contrastive_temperature > 0,
            "--contrastive-weight is negative or --contrastive-temperature is not positive. "
            "The paper uses 1 for both.",
        )
        self.contrasts = cfg.contrastive_weight > 0
        self.uses_projection = self.contrasts and not cfg.no_projection

    def needs(self, split: Split) -> Needs:
        if not self.contrasts:
            return super().needs(split)
        require(
            self.cfg.contrastive_pooling != "entity" or split.has_entity_marks,
            f"{split} does not say which tokens are entities. Binarize again with --mark-entities.",
        )
        return Needs(
            pools_of(split, TARGET, POSITIVE, NEGATIVE),
            second_view=not self.cfg.no_second_view,
            drops_lone_pairs=not self.cfg.in_batch_negatives,
        )

    def check_training_data(self, selection: Selection) -> None:
        if not self.contrasts:
            return
        contrasted = (selection.counts[POSITIVE] > 0) | selection.second_views
        if not self.cfg.in_batch_negatives:
            selection.require_negatives()
            contrasted &= selection.counts[NEGATIVE] > 0
        require(
            bool(contrasted.any()),
            "no article with negatives has a second positive, so nothing would be contrasted. "
            "Add positives, or drop --no-second-view.",
        )

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        references, _, output = self.run(model, sample)
        smoothed, nll = self.cross_entropy(references)
        sums = {"ce_loss": smoothed.sum(), "nll_loss": nll.sum()}
        if not self.contrasts:
            return self.weigh_articles(sample, references, smoothed, **sums)
        projected = output["projected"]
        terms, more = self._contrast(output["states"] if projected is None else projected, sample)
        per_token = self.cfg.contrastive_weight * terms
        return self.weigh_articles(sample, references, smoothed, per_token=per_token, **sums | more)

    def _contrast(self, states: Tensor, sample: Sample) -> tuple[Tensor, dict[str, Tensor]]:
        """Each article's contrastive term, and the sums to log."""
        cfg, summaries, articles = self.cfg, sample["summaries"], sample["nsentences"]
        grid, article = sample["net_input"]["packed"]["summaries"]["grid"], summaries["article"]
        in_entity = pad(sample["marks"] & IN_ENTITY > 0, grid)
        pooled = contrastive.pooling_mask(
            str(cfg.contrastive_pooling), summaries["length"], in_entity
        )
        vectors = contrastive.mean_pool(pad(states, grid), pooled)
        similarities = contrastive.cosine_similarities(vectors)
        pairs = contrastive.summary_pairs(
            article, summaries["role"] != NEGATIVE, in_batch=cfg.in_batch_negatives
        )
        terms = contrastive.contrastive_loss(
            similarities, pairs, article, articles, cfg.contrastive_temperature
        )
        has_both = (pairs.positive.any(dim=1) & pairs.negative.any(dim=1)).long()
        contrasted = sum_by(has_both, article, articles) > 0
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
