"""Metrics. A new one needs a module and a line in METRICS."""

from collections.abc import Iterable
from importlib import import_module

from ..errors import InputError
from .base import Metric, MetricOptions

METRICS = {
    "rouge": "rouge.Rouge",
    "entity": "entity.EntitySupport",
    "guards": "guards.Guards",
    "nli": "nli.EvidenceNli",
    "anli": "anli.Anli",
    "summac_zs": "summac.SummacZs",
    "summac_conv": "summac.SummacConv",
    "factcc": "factcc.FactCC",
    "alignscore": "alignscore.AlignScore",
    "minicheck": "minicheck.MiniCheck",
    "dae": "dae.Dae",
    "cloze": "cloze.Cloze",
    "feqa": "feqa.Feqa",
    "q2": "q2.QSquared",
    "quals": "quals.Quals",
    "questeval": "questeval.QuestEval",
    "questeval_first": "questeval.FirstQuestEval",
}


def metric_name(written: str) -> str:
    return written.strip().lower().replace("-", "_")


def build_metric(name: str, options: MetricOptions | None = None) -> Metric:
    if metric_name(name) not in METRICS:
        raise InputError(f"there is no metric {name}. Choose from {', '.join(METRICS)}.")
    module, class_name = METRICS[metric_name(name)].split(".")
    return getattr(import_module(f".{module}", __name__), class_name)(options or MetricOptions())


def build_metrics(names: Iterable[str], options: MetricOptions) -> list[Metric]:
    """A model that none of them would use is refused: it is most likely a slip."""
    metrics = [build_metric(name, options) for name in dict.fromkeys(map(metric_name, names))]
    known = {key for metric in metrics for role in metric.roles for key in metric.keys_for(role)}
    if unknown := sorted(options.models.keys() - known):
        raise InputError(
            f'no chosen metric takes a model as "{unknown[0]}". Write --metric-model KEY=MODEL, '
            f"with a key from {sorted(key for key in known if '.' in key)}."
        )
    return metrics


def parse_models(assignments: Iterable[str]) -> dict[str, str]:
    """From "[KEY=]MODEL"."""
    pairs = (text.split("=", 1) if "=" in text else ("", text) for text in assignments)
    return {metric_name(key): name for key, name in pairs}
