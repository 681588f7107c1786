"""The settings of a run, and the models that its strategies share. Each loads on first use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..generation.confidence import Dump, Hypothesis
from ..metrics import build_metric
from ..metrics.base import Metric, MetricOptions
from ..metrics.engines.pairs import PairClassifier
from ..metrics.nli import EvidenceNli
from ..models.devices import BEST_DEVICE, Device
from ..models.loading import load_model
from ..text.entities import EntityFinder
from ..text.parsers import SpacyParser, StanzaParser
from ..text.profile import Decoding
from ..text.relations import RelationFinder
from ..text.synonyms import Synonyms

if TYPE_CHECKING:
    from ..models.summarizer import Summarizer

DEFAULT_INFILLER = "facebook/bart-large"
DEFAULT_TRANSLATORS = ("facebook/wmt19-en-de", "facebook/wmt19-de-en")


@dataclass
class StrategyOptions:
    seed: int = 1
    entities: EntityFinder = field(default_factory=EntityFinder)
    device: Device = BEST_DEVICE
    max_tokens: int | None = None
    max_source: int | None = None
    authors_filters: bool = False  # keep samples that only our stricter checks would drop
    # The summarizer, or else what it wrote.
    model: str | None = None
    dump: Path | None = None
    decoding: Mapping[str, float] = field(default_factory=dict)  # changes to the checkpoint's
    infill_model: str = DEFAULT_INFILLER
    translation_models: Sequence[str] = DEFAULT_TRANSLATORS
    translator: str = "transformers"
    candidates: int = 5
    samples: int = 3
    max_prompts: int | None = None
    top_p: float = 0.7
    parser: str = "spacy"
    wordnet: str | None = None
    threshold: float = 0.21
    noise: float = 0.05
    novel_word_cost: float = 15.0
    metric_name: str = "nli"
    metric_models: Mapping[str, str] = field(default_factory=dict)
    cache_dir: Path | None = None
    # The latest search's beams, by its settings and articles, for the next strategy to reuse.
    searched: dict[tuple[Any, ...], list[list[Hypothesis]]] = field(
        default_factory=dict, init=False
    )

    @cached_property
    def summarizer(self) -> "Summarizer":
        if self.model is None:
            raise InputError("this strategy needs a fine-tuned summarizer. Name one with --model.")
        return load_model(self.model, self.device)

    @cached_property
    def infiller(self) -> "Summarizer":
        return load_model(self.infill_model, self.device)

    def sampling_tokens(self, model: "Summarizer", usual: int) -> int:
        """For a batch. `max_tokens` is meant for beam search, so it can only lower this."""
        from ..generation.articles import batch_tokens

        most = batch_tokens(model, usual)
        return min(self.max_tokens or most, most)

    def decoding_with(self, **defaults: int) -> Decoding:
        return replace(self.summarizer.profile.decoding, **{**defaults, **self.decoding})  # type: ignore[arg-type]

    @cached_property
    def dumped(self) -> Dump | None:
        return Dump(self.dump) if self.dump else None

    @cached_property
    def relations(self) -> RelationFinder:
        parser = StanzaParser() if self.parser == "stanza" else SpacyParser(self.entities.spacy)
        return RelationFinder(self.entities, parser, Synonyms(self.wordnet))

    @cached_property
    def metric(self) -> Metric:
        return build_metric(self.metric_name, self.metric_options)

    @cached_property
    def metric_options(self) -> MetricOptions:
        return MetricOptions(self.entities, self.device, self.metric_models, self.cache_dir)

    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The probability that each premise entails its claim, by the model of the metric `nli`."""
        return [
            verdict.entailment for verdict in self._nli.engine(PairClassifier, "nli").judge(pairs)
        ]

    @cached_property
    def _nli(self) -> EvidenceNli:
        return EvidenceNli(self.metric_options)
