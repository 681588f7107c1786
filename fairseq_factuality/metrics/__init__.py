"""Metrics, one module each. A new one needs that module and a line in METRICS."""

from importlib import import_module

from .base import Metric, MetricOptions

# Each module defines `build(options) -> Metric`.
METRICS = {
    "rouge": ".rouge",
    "entity": ".entity",
    "guards": ".guards",
}


def build_metric(name: str, options: MetricOptions | None = None) -> Metric:
    return import_module(METRICS[name], __name__).build(options or MetricOptions())
