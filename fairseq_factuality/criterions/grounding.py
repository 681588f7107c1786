"""Masked cross-entropy, unlikelihood of the model's own errors, and a penalty on absent names."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from fairseq.criterions import register_criterion
from torch import Tensor

from ..data.marks import STARTS_MARKED_WORD
from ..data.selection import Needs, pools_of
from ..data.store import NEGATIVE, TARGET, Split
from ..objectives.grounding import absent_name_losses
from ..objectives.tokens import sum_by
from ..objectives.unlikelihood import unlikelihood
from ..text.name_tokens import name_tokens
from .base import FactualCriterion, Result, Sample, SpanConfig, error_marks, flag, require


@dataclass
class GroundingConfig(SpanConfig):
    grounding_errors: float = flag(1.0, "weight of unlikelihood on negatives' marked words")
    grounding_absent: float = flag(1.0, "weight of the penalty on names that the article lacks")
    grounding_redirect: float = flag(1.0, "weight of moving their probability to the article's")


@register_criterion("grounding", dataclass=GroundingConfig)
class GroundingCriterion(FactualCriterion):
    LOSSES: ClassVar = {"ce_loss": "ntokens", "absent_loss": "ntokens"}
    MEANS: ClassVar = {"masked": "ntokens", "penalized_prob": "penalized_tokens"}
    cfg: GroundingConfig

    def __init__(self, cfg: GroundingConfig, task: Any) -> None:
        super().__init__(cfg, task)
        require(
            min(cfg.grounding_errors, cfg.grounding_absent, cfg.grounding_redirect) >= 0,
            "a --grounding flag is negative. Make it 0 or more.",
        )
        for name, values in name_tokens(task.profile.symbols)._asdict().items():
            self.register_buffer(name, torch.tensor(values), persistent=False)

    def needs(self, split: Split) -> Needs:
        pools, marks = pools_of(split, TARGET, NEGATIVE), error_marks(self.cfg)
        pools[NEGATIVE] &= split.has_marks(marks) & (self.cfg.grounding_errors > 0)
        return Needs(pools, all_logits=True, only_marked=marks)

    def forward(self, model: Any, sample: Sample, reduce: bool = True) -> Result:
        cfg = self.cfg
        references, negatives, _ = self.run(model, sample)
        smoothed, nll = self.cross_entropy(references)
        masked = references.marks & error_marks(cfg) > 0
        # A word's later pieces follow from its first. Penalizing them would teach misspelling.
        starts_word = negatives.marks & STARTS_MARKED_WORD > 0
        penalties = unlikelihood(negatives.logits, negatives.target) * starts_word
        names, allowed = self._names(sample, references.article, references.target, masked)
        absent, redirect = absent_name_losses(references.logits, names & ~allowed, names & allowed)
        losses = smoothed * ~masked + cfg.grounding_absent * absent
        losses = losses + cfg.grounding_redirect * redirect
        return self.weigh_articles(
            sample,
            references,
            losses,
            summed=cfg.grounding_errors * sum_by(penalties, negatives.article, len(sample["id"])),
            ce_loss=smoothed.sum(),
            nll_loss=nll.sum(),
            absent_loss=absent.sum(),
            masked=masked.sum(),
            penalized_prob=(1 - (-penalties).exp()).sum(),
            penalized_tokens=starts_word.sum(),
        )

    def _names(
        self, sample: Sample, article: Tensor, target: Tensor, masked: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each reference token: the tokens that would start a name, and those allowed."""
        self.to(target.device)  # distributed training moves only a criterion that has parameters
        inputs = sample["net_input"]
        previous = inputs["packed"]["summaries"]["tokens"][sample["scored"]["index"][: len(target)]]
        opens = self.ends_sentence[previous, None]
        names = torch.where(opens, self.at_sentence_start, self.within_sentence)
        seen = names.new_zeros(len(sample["id"]), names.size(1))
        seen.scatter_(1, self.spelling[inputs["src_tokens"]], True)
        allowed = seen[:, self.spelling][article]
        # The article may back the reference's own word in another form, as Scottish does Scotland.
        own = target[:, None]
        return names, allowed.scatter_(1, own, allowed.gather(1, own) | ~masked[:, None])
