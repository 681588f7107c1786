"""What a metric is."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from ..corpus.record import Record
from ..errors import InputError
from ..models.devices import BEST_DEVICE, Device
from ..streams import chunked
from ..text.entities import EntityFinder
from .engines.base import Engine
from .engines.cache import Cache

# Each score's value for every example: NaN where it has none. A corpus score is their mean.
Columns = dict[str, list[float]]
E = TypeVar("E", bound=Engine)
T = TypeVar("T")
U = TypeVar("U")

_CHUNK = 512
_SPECIAL_TOKEN = re.compile(
    r"(?<=<)(?=(?:/?s|pad|mask|unk|extra_id_\d+)>)|(?<=\[)(?=(?:SEP|CLS|PAD|MASK|UNK)\])"
)


@dataclass
class MetricOptions:
    entities: EntityFinder = field(default_factory=EntityFinder)
    device: Device = BEST_DEVICE
    # Other models, under the keys "METRIC.ROLE", "METRIC", "ROLE" or "", the first that matches.
    models: Mapping[str, str] = field(default_factory=dict)
    cache_dir: Path | None = None
    _engines: dict[tuple[type, str], Any] = field(default_factory=dict, repr=False)

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self.cache_dir)

    def engine(self, kind: type[E], name: str) -> E:
        """Metrics that name one model share it."""
        if (kind, name) not in self._engines:
            self._engines[kind, name] = kind(name, self.device.at_half_by_default(), self._cache)
        return self._engines[kind, name]


class Metric:
    """Building one is cheap: it loads its models when it first scores. Higher is better."""

    name: ClassVar[str]
    worst: ClassVar = 0.0
    roles: ClassVar[Mapping[str, str | None]] = {}  # each model that it needs, and its default

    def __init__(self, options: MetricOptions) -> None:
        self.options = options
        self.counts: Counter[str] = Counter()  # what it cut or could not score

    @property
    def columns(self) -> Sequence[str]:
        """The names of its scores. The first is the one to rank by."""
        return (self.name,)

    @property
    def signature(self) -> str:
        """The settings that its values depend on."""
        raise NotImplementedError

    def score(self, summaries: Sequence[str], records: Sequence[Record]) -> Columns:
        raise NotImplementedError

    def keys_for(self, role: str) -> list[str]:
        is_first = role == next(iter(self.roles))
        return [f"{self.name}.{role}", *[self.name] * is_first, role, *[""] * is_first]


class ModelMetric(Metric):
    """A recipe over engines. It sees no empty summary, and its scores are fractions."""

    # The authors' checkpoints, for a recipe that is exactly theirs.
    authors: ClassVar[Mapping[str, Sequence[str]]] = {}
    departures: ClassVar[Sequence[str]] = ()

    def __init__(self, options: MetricOptions) -> None:
        super().__init__(options)
        self._used: set[Engine] = set()

    def measure(
        self, summaries: Sequence[str], articles: Sequence[str]
    ) -> Iterable[Sequence[float]]:
        """A row of values for each summary."""
        raise NotImplementedError

    def model_name(self, role: str) -> str:
        given = (self.options.models.get(key) for key in self.keys_for(role))
        if name := next(filter(None, given), self.roles[role]):
            return name
        raise InputError(
            f"{self.name}'s {role} model is not on the hub. Name its folder with --metric-model "
            f"{self.name}.{role}=FOLDER; docs/metrics.md says how to get or fit one."
        )

    def engine(self, kind: type[E], role: str) -> E:
        engine = self.options.engine(kind, self.model_name(role))
        self._used.add(engine)
        return engine

    @property
    def signature(self) -> str:
        names = {role: self.model_name(role) for role in self.roles}
        is_theirs = all(name in self.authors.get(role, ()) for role, name in names.items())
        return "|".join(
            [
                self.name,
                *["variant"] * (bool(self.departures) or not is_theirs),
                *(f"{role}:{name}" for role, name in names.items()),
                *self.departures,
                self.options.device.at_half_by_default().precision or "",
            ]
        )

    def score(self, summaries: Sequence[str], records: Sequence[Record]) -> Columns:
        rows = [[self.worst] * len(self.columns)] * len(summaries)
        with_words = [i for i, summary in enumerate(summaries) if any(map(str.isalnum, summary))]
        self.counts["empty summaries, given the worst score"] += len(rows) - len(with_words)
        for chunk in chunked(with_words, _CHUNK):
            with self.options.entities.spacy.remembering():
                texts = [summaries[i] for i in chunk], [records[i].source for i in chunk]
                found = self.measure(*([*map(_as_plain_text, side)] for side in texts))
                for index, row in zip(chunk, found, strict=True):
                    rows[index] = [100 * value for value in row]
        for engine in self._used:
            self.counts["inputs cut to the model's window"] += engine.cuts
            engine.cuts = 0
        return {name: [row[i] for row in rows] for i, name in enumerate(self.columns)}


def _as_plain_text(text: str) -> str:
    """Prompts hold real separators, so a tokenizer cannot be told to find none. A space does it."""
    return _SPECIAL_TOKEN.sub(" ", text)


def in_groups(
    run: Callable[[list[T]], Sequence[U]], groups: Sequence[Sequence[T]]
) -> list[list[U]]:
    """`run` on the items of all groups at once, so that batches reach across examples."""
    results = iter(run([item for group in groups for item in group]))
    return [[next(results) for _ in group] for group in groups]


def mean(values: Sequence[float], if_none: float = 0.0) -> float:
    return sum(values) / len(values) if values else if_none
