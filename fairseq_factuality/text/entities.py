"""Finds the names and numbers in texts, with spaCy and the user's own term lists."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..streams import chunked
from .pipeline import DEFAULT_PIPELINE, Pipeline

NAME_TYPES = frozenset(
    ["PERSON", "ORG", "NORP", "FAC", "GPE", "LOC", "PRODUCT", "WORK_OF_ART", "EVENT"]
)
NUMBER_TYPES = frozenset(["DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "CARDINAL"])

_CHUNK = 512
_SUFFIX = re.compile(r"(?<=\d)[A-Za-z]+")
_EDGE_WORDS = {"the", "'s", "\N{RIGHT SINGLE QUOTATION MARK}s"}


class Entity(NamedTuple):
    start: int
    end: int
    text: str
    type: str
    word_before: str = ""

    @property
    def is_amount(self) -> bool:
        """A user's own term is one if it starts with a digit, as a dose does."""
        return self.type in NUMBER_TYPES or (
            self.type not in NAME_TYPES and self.text[:1].isdigit()
        )


def parse_term_file(value: str) -> tuple[str, Path]:
    type_, separator, path = value.partition("=")
    if not (type_ and separator and path):
        raise InputError(f"--terms is {value}. Write TYPE=FILE, such as DRUG=drugs.txt.")
    return type_, Path(path)


@dataclass
class EntityFinder:
    pipeline: str = DEFAULT_PIPELINE
    extra_types: Collection[str] = ()
    term_files: Collection[tuple[str, Path]] = ()  # each with the type of its terms

    def find(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """The entities of each text, as far as the pipeline reads it."""
        for chunk in chunked(texts, _CHUNK):
            for document in self.spacy.documents(chunk):
                yield sorted(set(self._entities(document, self.types)))

    @property
    def signature(self) -> str:
        meta = self.spacy.nlp.meta
        added = sorted({*self.extra_types, *dict(self.term_files)})
        return "+".join([f"{meta['lang']}_{meta['name']}-{meta['version']}", *added])

    def _entities(self, document: Any, types: Collection[str]) -> Iterator[Entity]:
        spans = [(span, span.label_) for span in document.ents if span.label_ in types]
        spans += [
            (document[token.i : token.i + 1], "CARDINAL")
            for token in document
            if not token.ent_type and token.like_num and token.text[-1].isdigit()
        ]
        text = document.text
        for span, type_ in spans:
            # "the" and "'s" belong to the sentence, and must stay when the entity is swapped.
            while len(span) and _is_edge(span[0], type_):
                span = span[1:]
            while len(span) and _is_edge(span[-1], type_):
                span = span[:-1]
            if len(span) and span.start and document[span.start - 1].is_currency:
                span = document[span.start - 1 : span.end]
            if len(span):
                before = document[span.start - 1].lower_ if span.start else ""
                # spaCy parts the m from £12m, and may leave it out of the entity.
                suffix = _SUFFIX.match(text, span.end_char)
                start, end = span.start_char, suffix.end() if suffix else span.end_char
                yield Entity(start, end, text[start:end], type_, before)

    @cached_property
    def spacy(self) -> Pipeline:
        return Pipeline(self.pipeline, self.term_files)

    @cached_property
    def types(self) -> frozenset[str]:
        known = {label for labels in self.spacy.nlp.pipe_labels.values() for label in labels}
        if unknown := sorted(set(self.extra_types) - known - dict(self.term_files).keys()):
            raise InputError(
                f"{self.pipeline} has no entity type {unknown[0]}. Choose from "
                f"{sorted(self.spacy.nlp.pipe_labels.get('ner', ()))}, or list its terms with "
                f"--terms {unknown[0]}=FILE."
            )
        return NAME_TYPES | NUMBER_TYPES | {*self.extra_types, *dict(self.term_files)}


def _is_edge(token: Any, type_: str) -> bool:
    is_article_or_possessive = token.lower_ in _EDGE_WORDS and type_ not in NUMBER_TYPES
    return token.is_space or token.is_quote or is_article_or_possessive
