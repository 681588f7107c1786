"""Finds the names and numbers in texts, with spaCy and the user's own term lists."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.lines import read_lines
from ..errors import InputError

DEFAULT_PIPELINE = "en_core_web_sm"
NAME_TYPES = frozenset(
    ["PERSON", "ORG", "NORP", "FAC", "GPE", "LOC", "PRODUCT", "WORK_OF_ART", "EVENT"]
)
NUMBER_TYPES = frozenset(["DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "CARDINAL"])
# spaCy's memory grows with a text's length. This is several times what any model here reads.
MAX_CHARACTERS = 50_000

_NOT_NEEDED = ["tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]
_EDGE_WORDS = {"the", "'s", "\N{RIGHT SINGLE QUOTATION MARK}s"}


class Entity(NamedTuple):
    start: int
    end: int
    text: str
    type: str
    word_before: str = ""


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
        """The entities in the first MAX_CHARACTERS of each text."""
        for document in self._nlp.pipe((text[:MAX_CHARACTERS] for text in texts), batch_size=16):
            yield sorted(self._entities(document))

    @cached_property
    def types(self) -> frozenset[str]:
        return NAME_TYPES | NUMBER_TYPES | {*self.extra_types, *dict(self.term_files)}

    @property
    def signature(self) -> str:
        meta = self._nlp.meta
        added = sorted({*self.extra_types, *dict(self.term_files)})
        return "+".join([f"{meta['lang']}_{meta['name']}-{meta['version']}", *added])

    def _entities(self, document: Any) -> Iterator[Entity]:
        spans = [(span, span.label_) for span in document.ents if span.label_ in self.types]
        spans += [
            (document[token.i : token.i + 1], "CARDINAL")
            for token in document
            if not token.ent_type and token.like_num and token.text[-1].isdigit()
        ]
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
                yield Entity(span.start_char, span.end_char, span.text, type_, before)

    @cached_property
    def _nlp(self) -> Any:
        import spacy

        try:
            nlp = spacy.load(self.pipeline, exclude=_NOT_NEEDED)
        except OSError:
            raise InputError(
                f"spaCy has no pipeline {self.pipeline}. Install it with "
                f"`python -m spacy download {self.pipeline}`, or choose one with --spacy-model."
            ) from None
        for name in ("tok2vec", "transformer"):
            if name in nlp.pipe_names and not nlp.get_pipe(name).listening_components:
                nlp.remove_pipe(name)
        known = {label for labels in nlp.pipe_labels.values() for label in labels}
        if unknown := sorted(set(self.extra_types) - known - dict(self.term_files).keys()):
            raise InputError(
                f"{self.pipeline} has no entity type {unknown[0]}. Choose from {sorted(known)}, "
                f"or list its terms with --terms {unknown[0]}=FILE."
            )
        if self.term_files:
            settings = {"phrase_matcher_attr": "LOWER", "overwrite_ents": True}
            nlp.add_pipe("entity_ruler", "terms", config=settings).add_patterns(self._terms())
        return nlp

    def _terms(self) -> list[dict[str, str]]:
        return [
            {"label": type_, "pattern": line.strip()}
            for type_, path in self.term_files
            for _, line in read_lines(path)
            if line.strip()
        ]


def _is_edge(token: Any, type_: str) -> bool:
    is_article_or_possessive = token.lower_ in _EDGE_WORDS and type_ not in NUMBER_TYPES
    return token.is_space or token.is_quote or is_article_or_possessive
