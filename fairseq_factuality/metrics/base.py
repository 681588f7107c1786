"""What a metric is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..corpus.record import Record
from ..models.devices import BEST_DEVICE, Device
from ..text.entities import EntityFinder

# Each score's value for every example. A corpus score is their mean.
Columns = dict[str, list[float]]


@dataclass
class MetricOptions:
    entities: EntityFinder = field(default_factory=EntityFinder)
    device: Device = BEST_DEVICE


class Metric(Protocol):
    """Building one is cheap: it loads its models when it first scores."""

    @property
    def columns(self) -> Sequence[str]:
        """The names of its scores. The first is the one to rank by."""

    @property
    def signature(self) -> str:
        """The settings that its values depend on."""

    def score(self, summaries: Sequence[str], records: Sequence[Record]) -> Columns: ...
