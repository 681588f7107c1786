"""The most factual of several systems, among those that keep the baseline's ROUGE."""

from collections.abc import Mapping
from typing import Any


def choose(comparison: Mapping[str, Any], by: str, rouge_budget: float) -> str | None:
    """From `compare --json`. None if no system within the budget beats the baseline."""
    _, *others = comparison["systems"].items()
    gains = {
        name: row[by]["change"]
        for name, row in others
        if row["rougeL"]["change"] >= -rouge_budget and (row[by]["change"] or 0) > 0
    }
    return max(gains, key=gains.__getitem__, default=None)
