"""Validation by decoding: metrics on summaries of a fixed sample of articles."""

import json
from dataclasses import fields, replace

import numpy as np

from ..corpus.record import Record, Summary
from ..data.store import TARGET, Split
from ..errors import InputError
from ..generation.articles import Articles
from ..generation.beam_search import check_decoding
from ..generation.summarize import search
from ..generation.workers import own_share, sum_over_workers
from ..metrics import build_metrics, parse_models
from ..metrics.base import Metric, MetricOptions
from ..models.devices import Device
from ..models.summarizer import Summarizer
from ..text.entities import EntityFinder, parse_term_file
from ..text.profile import Decoding, Profile
from .config import SummarizationConfig, listed


def validation_metrics(cfg: SummarizationConfig) -> list[Metric]:
    """None has loaded a model yet."""
    names = listed(cfg.eval_metrics)
    terms = [parse_term_file(value) for value in listed(cfg.terms)]
    finder = EntityFinder(cfg.spacy_model, listed(cfg.entity_types), terms)
    options = MetricOptions(finder, Device(cfg.cpu), parse_models(listed(cfg.metric_model)))
    return build_metrics([*names, "guards"], options) if names else []


class DecodedValidation:
    def __init__(self, cfg: SummarizationConfig, profile: Profile, max_source: int) -> None:
        self.cfg, self.profile, self.max_source = cfg, profile, max_source
        self.metrics = validation_metrics(cfg)
        self.decoding = _decoding(cfg.eval_decoding, profile)
        self._samples: dict[str, list[Record]] = {}

    def add(self, split: Split) -> None:
        """The sample depends on neither the seed nor the epoch, so that runs can be compared."""
        if self.cfg.eval_articles < 1:
            raise InputError("--eval-articles is below 1. Raise it, or drop --eval-metrics.")
        chosen = np.random.default_rng(0).permutation(len(split))[: self.cfg.eval_articles]
        records = self._samples[split.name] = [self._record(split, i) for i in sorted(chosen)]
        trial = min(records, key=lambda record: record.target is not None)
        for metric in self.metrics:  # a missing model or reference should not wait for an epoch
            metric.score([trial.source[:200]], [trial])

    def _record(self, split: Split, article: int) -> Record:
        text, (first, end) = self.profile.subwords.decode, split.first_summary[article:][:2]
        has_reference = first < end and split.summaries["role"][first] == TARGET
        return Record(
            split.ids[article],
            text(split.article_tokens(article)),
            Summary(text(split.summary_tokens(first))) if has_reference else None,
            place=f'{split}, id "{split.ids[article]}"',
        )

    def scores(self, model: Summarizer) -> dict[str, dict[str, float]]:
        """Each split's mean scores. Distributed workers must all call this."""
        was_training = model.training
        try:
            return {name: self._score(model, sample) for name, sample in self._samples.items()}
        finally:
            model.train(was_training)

    def _score(self, model: Summarizer, sample: list[Record]) -> dict[str, float]:
        records = own_share(sample)
        articles = Articles([record.source for record in records], model, self.max_source)
        summaries = [best.text for best, *_ in search(articles, self.decoding)]
        columns = {k: v for m in self.metrics for k, v in m.score(summaries, records).items()}
        values = np.array([*columns.values()], float)
        totals, known = sum_over_workers(
            np.stack([np.nansum(values, 1), (~np.isnan(values)).sum(1)])
        )
        return dict(zip(columns, (totals / known.clip(min=1)).tolist(), strict=True))


def _decoding(changes: str, profile: Profile) -> Decoding:
    try:
        decoding = replace(profile.decoding, **json.loads(changes))
    except (ValueError, TypeError):
        names = ", ".join(field.name for field in fields(Decoding))
        raise InputError(
            f"--eval-decoding is {changes}. Write a JSON object with any of {names}."
        ) from None
    check_decoding(decoding, profile.positions)
    return decoding
