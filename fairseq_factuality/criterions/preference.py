"""Cross-entropy on the reference, plus DPO, SimPO or BRIO's ranking of an article's summaries."""

from dataclasses import dataclass
from typing import Any, ClassVar, Optional

import numpy as np
import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import ChoiceEnum
from torch import Tensor

from ..data.selection import Needs, Selection, pools_of
from ..data.store import ANNOTATED, NEGATIVE, POSITIVE, TARGET, Split
from ..objectives import preference
from ..objectives.tokens import log_probabilities, sum_by
from ..text.subwords import BOS
from .base import FactualCriterion, Result, Sample, SpanConfig, error_marks, flag, require

Loss: Any = ChoiceEnum(["dpo", "simpo", "brio"])
_USUAL_BETA = {"dpo": 0.1, "simpo": 2.0, "brio": 1.0}
_USUAL_MARGIN = {"dpo": 0.0, "simpo": 1.0, "brio": 0.1}


@dataclass
class PreferenceConfig(SpanConfig):
    preference_loss: Loss = flag("dpo", "the margin between better and worse summaries")
    preference_weight: float = flag(1.0, "weight of the preference term")
    preference_ce_weight: float = flag(1.0, "weight of cross-entropy on the reference")
    preference_beta: Optional[float] = flag(None, "scale (default: 0.1 in DPO, 2 in SimPO)")
    preference_margin: Optional[float] = flag(
        None, "margin (default: 1 in SimPO, 0.1 for each rank in BRIO)"
    )
    preference_score: Optional[str] = flag(
        None, 'the stored score that ranks summaries, or "none" (default: the only one stored)'
    )


@register_criterion("preference", dataclass=PreferenceConfig)
class PreferenceCriterion(FactualCriterion):
    LOSSES: ClassVar = {"ce_loss": "ntokens", "preference_loss": "ranked"}
    MEANS: ClassVar = {"pair_accuracy": "pairs", "pair_margin": "pairs", "ranked": "nsentences"}
    cfg: PreferenceConfig

    def __init__(self, cfg: PreferenceConfig, task: Any) -> None:
        super().__init__(cfg, task)
        self.kind = str(cfg.preference_loss)
        beta, margin = cfg.preference_beta, cfg.preference_margin
        self.beta = _USUAL_BETA[self.kind] if beta is None else beta
        self.margin = _USUAL_MARGIN[self.kind] if margin is None else margin
        require(
            min(cfg.preference_weight, cfg.preference_ce_weight, self.beta, self.margin) >= 0,
            "a --preference flag is negative. Make it 0 or more.",
        )

    def needs(self, split: Split) -> Needs:
        has_error = split.has_marks(error_marks(self.cfg))
        standing = np.select(
            [split.has_role(NEGATIVE), split.has_role(TARGET, POSITIVE), ~split.is_checked],
            [-1, 1, 0],
            default=np.where(has_error, -1, 1),
        )
        score = split.scores(self._score_name(split))
        pools = pools_of(split, TARGET, POSITIVE, NEGATIVE, ANNOTATED)
        pools[ANNOTATED] &= (standing != 0) | ~np.isnan(score)
        columns = {"standing": standing, "score": score}
        return Needs(pools, all_logits=True, likelihoods=self.kind == "dpo", columns=columns)

    def _score_name(self, split: Split) -> str:
        stored = split.description["scores"]
        require(
            len(stored) < 2 or self.cfg.preference_score is not None,
            f"{split} stores the scores {stored}. Choose one with --preference-score.",
        )
        return self.cfg.preference_score or "".join(stored)

    def check_training_data(self, selection: Selection) -> None:
        split, columns, name = selection.split, selection.needs.columns, self.cfg.preference_score
        require(
            name in (None, "none", *split.description["scores"]),
            f"{split} stores no score {name}. Choose from {split.description['scores']}.",
        )
        others = selection.eligible & ~split.has_role(TARGET)
        if not (others & ((columns["standing"] < 0) | ~np.isnan(columns["score"]))).any():
            selection.require_negatives()

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        references, others, _ = self.run(model, sample)
        smoothed, nll = self.cross_entropy(references)
        scored, summaries, articles = sample["scored"], sample["summaries"], sample["nsentences"]
        article = summaries["article"]

        def per_summary(values: Tensor) -> Tensor:  # BOS is forced, not chosen
            return sum_by(values * (scored["target"] != BOS), scored["summary"], len(article))

        log_probs = torch.cat([-nll, log_probabilities(others.logits, others.target)])
        totals = per_summary(log_probs)
        means = totals / per_summary(torch.ones_like(log_probs))
        pairs = preference.preferred_pairs(article, summaries["standing"], summaries["score"])
        if self.kind == "dpo":
            losses = preference.dpo(totals, per_summary(scored["likelihood"].float()), self.beta)
        elif self.kind == "simpo":
            losses = preference.simpo(means, self.beta, self.margin)
        else:
            losses = preference.brio(means, pairs, self.margin)
        counts = sum_by(pairs.sum(dim=1), article, articles)
        terms = sum_by((losses * pairs).sum(dim=1), article, articles) / counts.clamp(min=1)
        margins = means[:, None] - means[None, :]
        return self.weigh_articles(
            sample,
            references,
            self.cfg.preference_ce_weight * smoothed,
            per_token=self.cfg.preference_weight * terms,
            ce_loss=smoothed.sum(),
            nll_loss=nll.sum(),
            preference_loss=terms.sum(),
            ranked=(counts > 0).sum(),
            pair_accuracy=(pairs & (margins > 0)).sum(),
            pair_margin=(margins * pairs).sum(),
            pairs=counts.sum(),
        )
