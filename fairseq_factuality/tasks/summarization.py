"""The task `factual_summarization`."""

import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from fairseq.data import Dictionary
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.tasks import FairseqTask, register_task
from torch import Tensor

from ..criterions.base import FactualCriterion
from ..data.datasets import ArticleDataset, GroupDataset
from ..data.selection import Limits, Needs, Selection, check_negative_origins
from ..data.store import BinarizedFolder
from ..errors import InputError
from ..generation.beam_search import SummaryGenerator
from ..models.architecture import Architecture, Regularization
from ..models.checkpoint import TASK_NAME, model_settings, profile_in, task_state
from ..models.cpu_kernels import keep_freed_memory
from ..models.summarizer import Summarizer, dictionary_of
from ..text.profile import Profile
from .config import SummarizationConfig
from .fused_adam import fuse
from .start import check_tokenizer, read_start

logger = logging.getLogger(__name__)


@register_task(TASK_NAME, dataclass=SummarizationConfig)
class FactualSummarizationTask(FairseqTask):
    """Nothing is read until it is needed, so a checkpoint loads after its data has gone."""

    cfg: SummarizationConfig
    _model: Summarizer | None = None
    _criterion: FactualCriterion | None = None

    @cached_property
    def folder(self) -> BinarizedFolder:
        return BinarizedFolder(Path(self.cfg.data or "."))

    @cached_property
    def profile(self) -> Profile:
        """The checkpoint's. A model trained from scratch takes the data's."""
        if self.cfg.start_checkpoint:
            return read_start(self.cfg.start_checkpoint, self.cfg.data).profile
        return self.folder.profile

    @cached_property
    def target_dictionary(self) -> Dictionary:
        return dictionary_of(self.profile)

    @property
    def source_dictionary(self) -> Dictionary:
        return self.target_dictionary

    def state_dict(self) -> dict[str, Any]:
        return task_state(self.profile)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = profile_in(state_dict, "the checkpoint")
        if saved is None:
            return
        if "profile" not in vars(self):
            self.profile = saved
        elif saved.subwords.fingerprint != self.profile.subwords.fingerprint:
            raise InputError("the checkpoints have different dictionaries. Decode with one alone.")

    def max_positions(self) -> tuple[int, int]:
        window = self.profile.positions
        source, summary = self.cfg.max_source_positions, self.cfg.max_target_positions
        return min(source or window, window), min(summary or window, window)

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Summarizer:
        """Also for a stock BART's settings, whose weights then run on the packed path."""
        settings = model_settings(cfg)
        self._model = Summarizer(
            Architecture.from_settings(settings),
            Regularization.from_settings(settings),
            self.profile,
            self.target_dictionary,
        )
        return self._model

    def build_criterion(self, cfg: Any) -> Any:
        criterion = super().build_criterion(cfg)
        self._criterion = criterion if isinstance(criterion, FactualCriterion) else None
        if self._model is not None:  # an unused projection stays out of the optimizer
            self._model.projection.requires_grad_(getattr(criterion, "uses_projection", False))
        return criterion

    def load_dataset(self, split: str, *args: Any, **kwargs: Any) -> None:
        check_tokenizer(self.profile, self.folder)
        # Decoding builds no criterion, and fairseq passes the checkpoint's task settings.
        trains = split == self.cfg.train_subset and "task_cfg" not in kwargs
        max_source, max_summary = self.max_positions()
        dataset = self.datasets[split] = GroupDataset(
            self._selection(split, trains),
            self.profile,
            max_source=max_source,
            max_summary=max_summary,
            max_batch_summaries=self.cfg.max_batch_summaries,
            resample=trains,
        )
        logger.info(
            f"{split}: {len(dataset):,} articles; {dataset.articles_cut:,} cut to {max_source} "
            f"tokens; {dataset.summaries_cut:,} stored summaries cut to {max_summary} tokens"
        )

    def _selection(self, name: str, trains: bool) -> Selection:
        cfg, split = self.cfg, self.folder.split(name)
        if min(cfg.positives_per_article, cfg.negatives_per_article) < 0:
            raise InputError("a number of summaries per article is negative. Make it 0 or more.")
        origins = [name.strip() for name in cfg.negatives.split(",")] if cfg.negatives else None
        limits = Limits(cfg.positives_per_article, cfg.negatives_per_article, origins)
        needs = self._criterion.needs if self._criterion else Needs()
        selection = Selection(split, needs, limits, cfg.seed)
        if trains and origins:
            check_negative_origins(split, origins)
        if trains and self._criterion:
            self._criterion.check_training_data(selection)
        return selection

    def _precision(self, model: Any, optimizer: Any = None) -> torch.autocast:
        device = next(model.parameters()).device.type
        if isinstance(optimizer, AMPOptimizer):
            return torch.autocast(device, torch.float16)
        return torch.autocast(device, torch.bfloat16, enabled=self.cfg.autocast_bf16)

    def train_step(
        self,
        sample: dict[str, Any],
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> tuple[Tensor, int, dict[str, Any]]:
        if sample["id"].is_cpu:
            keep_freed_memory()
        model.train()
        with self._precision(model, optimizer):
            loss, sample_size, log = criterion(model, sample)
        optimizer.backward(loss * 0 if ignore_grad else loss)
        return loss, sample_size, log

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        with self._precision(model):
            return super().valid_step(sample, model, criterion)

    def optimizer_step(self, optimizer: Any, model: Any, update_num: int) -> None:
        fuse(optimizer)
        optimizer.step()

    def build_generator(
        self, models: Any, args: Any, seq_gen_cls: Any = None, **kwargs: Any
    ) -> Any:
        return super().build_generator(models, args, seq_gen_cls or SummaryGenerator, **kwargs)

    def inference_step(self, generator: Any, models: Any, sample: Any, **kwargs: Any) -> Any:
        with self._precision(models[0]):
            return super().inference_step(generator, models, sample, **kwargs)

    def build_bpe(self, args: Any) -> "_SymbolCoder":
        return _SymbolCoder(self.profile, self.target_dictionary)

    def get_interactive_tokens_and_lengths(
        self, lines: list[str], encode_fn: Callable[[str], str]
    ) -> tuple[list[list[int]], list[int]]:
        limit, whole = self.max_positions()[0], self.profile.subwords.encode(lines)
        if cut := sum(len(ids) + self.profile.source_overhead > limit for ids in whole):
            logger.warning(f"{cut:,} articles cut to {limit} tokens")
        articles = [self.profile.frame_source(ids, limit) for ids in whole]
        return articles, [len(article) for article in articles]

    def build_dataset_for_inference(
        self, src_tokens: list[Any], src_lengths: list[int], constraints: Tensor | None = None
    ) -> ArticleDataset:
        if constraints is not None:
            raise InputError("this task has no constrained decoding. Drop --constraints.")
        return ArticleDataset([list(map(int, tokens)) for tokens in src_tokens], self.profile)


class _SymbolCoder:
    """Between text and the dictionary's symbols, which is how fairseq's programs print."""

    def __init__(self, profile: Profile, dictionary: Dictionary) -> None:
        self.subwords, self.dictionary = profile.subwords, dictionary

    def encode(self, text: str) -> str:
        return " ".join(self.dictionary[index] for index in self.subwords.encode([text])[0])

    def decode(self, symbols: str) -> str:
        text = self.subwords.decode(map(self.dictionary.index, symbols.split()))
        return " ".join(text.splitlines())  # each hypothesis must stay on its line
