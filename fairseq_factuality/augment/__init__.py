"""Ways to build positives and negatives. A new one needs a module and a line in STRATEGIES."""

from importlib import import_module

from .base import Strategy, StrategyOptions

# Each module defines `build(options) -> Strategy`.
STRATEGIES = {
    "swapent": ".swapent",
}


def build_strategy(name: str, options: StrategyOptions | None = None) -> Strategy:
    return import_module(STRATEGIES[name], __name__).build(options or StrategyOptions())
