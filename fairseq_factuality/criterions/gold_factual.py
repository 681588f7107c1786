"""GOLD-FACTUAL: offline policy gradient on summaries whose errors are marked."""

import logging
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Optional

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import ChoiceEnum
from torch import Tensor

from ..corpus.record import ROLES
from ..data.marks import STARTS_MARKED_WORD
from ..data.selection import Needs, pools_of
from ..data.store import ANNOTATED, NEGATIVE, TARGET, Split
from ..objectives import gold
from ..objectives.gold import GoldSettings
from ..objectives.tokens import mean_by
from .base import FactualCriterion, Result, Sample, SpanConfig, Tokens, error_marks, flag, require

logger = logging.getLogger(__name__)

Subwords: Any = ChoiceEnum(["all", "first"])


@dataclass
class GoldConfig(SpanConfig):
    gold_summaries: Optional[str] = flag(
        None,
        f"what to learn from, among {', '.join(ROLES)}, separated by commas "
        "(default: annotated, or target if there are none)",
    )
    gold_penalty: float = flag(GoldSettings.penalty, "lambda: minus the reward of a marked token")
    gold_subwords: Subwords = flag("all", "the subwords of a marked word that are penalized")
    gold_horizon: int = flag(GoldSettings.horizon, "further tokens whose rewards enter Q")
    gold_discount: float = flag(GoldSettings.discount, "factor on each further reward")
    gold_weight_floor: float = flag(GoldSettings.weight_floor, "least importance weight")
    gold_reward_floor: float = flag(GoldSettings.reward_floor, "least reward of an unmarked token")
    gold_sum_after_errors: bool = flag(False, "add later rewards to a marked token's Q too")
    gold_floor_penalties: bool = flag(False, "floor the weight where Q is negative too")
    gold_ce_weight: float = flag(0.0, "weight of cross-entropy on the references")


@register_criterion("gold_factual", dataclass=GoldConfig)
class GoldCriterion(FactualCriterion):
    """Its demonstrations take the role `annotated`, whatever role they were stored with."""

    LOSSES: ClassVar = {"ce_loss": "reference_tokens"}
    MEANS: ClassVar = {"error_prob": "error_tokens", "factual_prob": "factual_tokens"}
    cfg: GoldConfig

    def __init__(self, cfg: GoldConfig, task: Any) -> None:
        super().__init__(cfg, task)
        values = {field.name: getattr(cfg, f"gold_{field.name}") for field in fields(GoldSettings)}
        for name, value in (values | {"ce_weight": cfg.gold_ce_weight}).items():
            require(value >= 0, f"--gold-{name.replace('_', '-')} is negative. Make it 0 or more.")
        self.settings = GoldSettings(**values)
        self.roles = [name.strip() for name in (cfg.gold_summaries or "").split(",") if name]
        require(
            set(self.roles) <= set(ROLES),
            f"--gold-summaries is {cfg.gold_summaries}. Choose among {', '.join(ROLES)}.",
        )

    def needs(self, split: Split) -> Needs:
        # One of these that was not checked may hold any error, and must not be rewarded.
        unchecked = split.has_role(ANNOTATED, NEGATIVE) & ~split.is_checked
        chosen = split.has_role(*map(ROLES.index, self.roles or ["annotated"]))
        if passed_over := (chosen & unchecked).sum():
            logger.info(f"{split.name}: {passed_over:,} summaries have no spans and are left out")
        if not chosen.any() and not self.roles:
            chosen = split.has_role(TARGET)
        require(
            bool((chosen & ~unchecked).any()),
            f"{split} has no such summary with spans. Mark them with `fairseq-factuality augment "
            "--strategy unsupported`, or learn from references: --gold-summaries target.",
        )
        references = pools_of(split, TARGET) if self.cfg.gold_ce_weight else {}
        pools = references | {ANNOTATED: chosen & ~unchecked}
        return Needs(pools, requires_reference=False, all_logits=True, likelihoods=True)

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        references, shown, _ = self.run(model, sample)
        smoothed, reference_nll = self.cross_entropy(references)
        cross_entropy = smoothed * (references.marks & error_marks(self.cfg) == 0)
        is_error = shown.marks & error_marks(self.cfg) > 0
        policy_losses, nll = self._policy_losses(shown, is_error)
        losses = torch.cat([self.cfg.gold_ce_weight * cross_entropy, policy_losses])
        articles, probs = sample["nsentences"], (-nll).exp()
        if self.cfg.article_weight == "equal":
            loss, size = mean_by(losses, sample["scored"]["article"], articles).sum(), articles
        else:
            loss, size = losses.sum(), articles if self.cfg.sentence_avg else len(losses)
        return self.result(
            sample,
            loss,
            size,
            ntokens=len(losses),
            nll_loss=reference_nll.sum() + nll.sum(),
            ce_loss=cross_entropy.sum(),
            reference_tokens=len(cross_entropy),
            error_prob=(probs * is_error).sum(),
            error_tokens=is_error.sum(),
            factual_prob=(probs * ~is_error).sum(),
            factual_tokens=(~is_error).sum(),
        )

    def _policy_losses(self, shown: Tokens, is_error: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's loss and negative log-likelihood."""
        if self.cfg.gold_subwords == "first":
            is_error = is_error & (shown.marks & STARTS_MARKED_WORD > 0)
        assert shown.likelihood is not None
        smoothed, nll = self.cross_entropy(shown)
        q = gold.returns(shown.likelihood.float().exp(), is_error, shown.summary, self.settings)
        weights = gold.token_weights(-nll, q, self.settings)
        # As in GOLD's code, the part that label smoothing spreads evenly is not weighted.
        smoothing, vocabulary = self.cfg.label_smoothing, shown.logits.size(1)
        on_target = (1 - smoothing - smoothing / (vocabulary - 1)) * nll
        return smoothed - on_target + weights * on_target, nll
