"""The task `factual_summarization`."""

import logging
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq import metrics
from fairseq.data import Dictionary
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.tasks import FairseqTask, register_task
from torch import Tensor

from ..corpus.shards import Shard
from ..criterions.base import FactualCriterion
from ..data.datasets import ArticleDataset, GroupDataset, Lengths
from ..data.selection import Limits, Needs, Selection, check_negative_origins, pools_of
from ..data.store import TARGET, BinarizedFolder
from ..errors import InputError
from ..generation.beam_search import SummaryGenerator
from ..models.architecture import Architecture, Training
from ..models.checkpoint import TASK_NAME, model_settings, profile_in, task_state
from ..models.devices import Device
from ..models.kernels import tune_for
from ..models.summarizer import Summarizer, dictionary_of
from ..text.profile import Profile
from .config import SummarizationConfig, listed
from .dump import ConfidenceDump
from .fused_adam import fuse
from .reference import STATE_KEY, Reference, ensure_likelihoods, find_reference
from .start import read_start
from .validation import DecodedValidation

logger = logging.getLogger(__name__)


@register_task(TASK_NAME, dataclass=SummarizationConfig)
class FactualSummarizationTask(FairseqTask):
    """Nothing is read until it is needed, so a checkpoint loads after its data has gone."""

    cfg: SummarizationConfig
    _model: Summarizer | None = None
    _criterion: Any = None
    _dump: ConfidenceDump | None = None
    _reference: Reference | None = None
    _decoded_scores: Mapping[str, Mapping[str, float]] = {}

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
        reference = {STATE_KEY: self._reference._asdict()} if self._reference else {}
        return task_state(self.profile) | reference

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = profile_in(state_dict, "the checkpoint")
        if saved is None:
            return
        if "profile" not in vars(self):
            self.profile = saved
        elif saved.subwords.fingerprint != self.profile.subwords.fingerprint:
            raise InputError("the checkpoints have different dictionaries. Decode with one alone.")

    def max_positions(self) -> Lengths:
        cfg = self.cfg
        return Lengths.within(self.profile, cfg.max_source_positions, cfg.max_target_positions)

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Summarizer:
        """Also for a stock BART's settings, whose weights then run on the packed path."""
        tune_for(Device(self.cfg.cpu).name)
        settings = model_settings(cfg)
        self._model = Summarizer(
            Architecture.from_settings(settings),
            Training.from_settings(settings),
            self.profile,
            self.target_dictionary,
        )
        return self._model

    def build_criterion(self, cfg: Any) -> Any:
        self._criterion = super().build_criterion(cfg)
        if self._model is not None:  # an unused projection stays out of the optimizer
            used = getattr(self._criterion, "uses_projection", False)
            self._model.projection.requires_grad_(used)
        return self._criterion

    def load_dataset(self, split: str, *args: Any, **kwargs: Any) -> None:
        self.folder.check_tokenizer(self.profile)
        # Decoding builds no criterion, and fairseq passes it the checkpoint's task settings.
        trains = split == self.cfg.train_subset and "task_cfg" not in kwargs
        selection, lengths = self._selection(split, trains), self.max_positions()
        likelihoods = None
        if selection.needs.likelihoods:
            self._reference = self._reference or find_reference(self.cfg)
            likelihoods = ensure_likelihoods(
                self._reference, selection, self.profile, lengths, self.cfg
            )
        dataset = self.datasets[split] = GroupDataset(
            selection,
            self.profile,
            lengths,
            max_batch_summaries=self.cfg.max_batch_summaries,
            resample=trains,
            for_decoding=self._criterion is None,
            likelihoods=likelihoods,
        )
        if self._criterion is None:
            self._prepare_decoding(dataset)
        elif not dataset.used.any():
            raise InputError(
                f"{selection.split} has no summary that this criterion reads. Give its records "
                "references, or choose another split."
            )
        elif unused := (~dataset.used).sum():
            logger.info(f"{split}: {unused:,} articles left out, with no summary to train on")
        logger.info(
            f"{split}: {len(dataset):,} articles; {dataset.articles_cut:,} cut to {lengths.source} "
            f"tokens; {dataset.summaries_cut:,} stored summaries cut to {lengths.summary} tokens"
        )
        if self.cfg.eval_metrics and self._criterion is not None and not trains:
            self._validation.add(selection.split)

    def _prepare_decoding(self, dataset: GroupDataset) -> None:
        """fairseq-generate reads --num-shards and --shard-id, and then decodes everything."""
        shard = Shard(self.cfg.shard_id, self.cfg.num_shards)
        if shard.of > len(dataset):
            raise InputError(f"{dataset.split} has fewer articles than shards. Lower --num-shards.")
        if shard.of > 1:
            logger.warning(f"decoding shard {shard.id} of {shard.of}; --num-shards 1 decodes all")
        dataset.used &= np.arange(len(dataset)) % shard.of == shard.id
        if self.cfg.dump_confidence:
            path = shard.path(Path(self.cfg.dump_confidence))
            self._dump = ConfidenceDump(path, self.cfg.run_identity, dataset)

    def _selection(self, name: str, trains: bool) -> Selection:
        cfg, split, origins = self.cfg, self.folder.split(name), listed(self.cfg.negatives)
        counts = cfg.positives_per_article, cfg.negatives_per_article, cfg.annotated_per_article
        if min(counts) < 0:
            raise InputError("a number of summaries per article is negative. Make it 0 or more.")
        ours = self._criterion if isinstance(self._criterion, FactualCriterion) else None
        needs = ours.needs(split) if ours else Needs(pools_of(split, TARGET))
        selection = Selection(split, needs, Limits(*counts, origins or None), cfg.seed)
        if trains and origins:
            check_negative_origins(split, origins)
        if trains and ours:
            ours.check_training_data(selection)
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
        model.train()
        with self._precision(model, optimizer):
            loss, sample_size, log = criterion(model, sample)
        optimizer.backward(loss * 0 if ignore_grad else loss)
        return loss, sample_size, log

    @cached_property
    def _validation(self) -> DecodedValidation:
        return DecodedValidation(self.cfg, self.profile, self.max_positions().source)

    def begin_valid_epoch(self, epoch: int, model: Any) -> None:
        if self.cfg.eval_metrics:
            with self._precision(model):
                self._decoded_scores = self._validation.scores(model)

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        # Only here do logged values reach both the logs and --best-checkpoint-metric.
        for name, value in self._decoded_scores.get(sample["split"], {}).items():
            metrics.log_scalar(name, value, round=3)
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
            beams = super().inference_step(generator, models, sample, **kwargs)
            if self._dump:
                self._dump.add(sample, beams, generator, models)
        return beams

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
