"""Dependency relations between a phrase that names something and a word outside it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .entities import Entity, EntityFinder
from .parsers import Parser, Word
from .synonyms import Synonyms

_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM")


class Phrase(NamedTuple):
    """A noun chunk, or a word that is in none."""

    start: int
    end: int
    lemmas: frozenset[str]


class Relation(NamedTuple):
    label: str
    named: Phrase
    other: Phrase


class RelationFinder:
    """Noun chunks and entities always come from spaCy, and arcs from the chosen parser."""

    def __init__(self, entities: EntityFinder, parser: Parser, synonyms: Synonyms) -> None:
        self.entities, self.parser, self.synonyms = entities, parser, synonyms

    def find(self, texts: Sequence[str], *, named_only: bool = True) -> list[list[Relation]]:
        """Without `named_only`, every arc between phrases: a recognizer may miss a name."""
        documents = self.entities.spacy.documents(texts, syntax=True)
        found = zip(documents, self.parser.parse(texts), self.entities.find(texts), strict=True)
        return [
            [
                relation
                for relation in dict.fromkeys(_arcs(document, words))
                if not named_only or _overlaps_any(relation.named, entities)
            ]
            for document, words, entities in found
        ]

    def is_among(self, relation: Relation, known: Sequence[Relation], *, any_label: bool) -> bool:
        wanted = set().union(*map(self.synonyms.of, relation.other.lemmas))
        return any(
            (any_label or other.label == relation.label)
            and other.named.lemmas & relation.named.lemmas
            and other.other.lemmas & wanted
            for other in known
        )


def _overlaps_any(phrase: Phrase, entities: Sequence[Entity]) -> bool:
    return any(entity.start < phrase.end and phrase.start < entity.end for entity in entities)


def _arcs(document: Any, words: Sequence[Word]) -> Iterator[Relation]:
    """Each arc both ways round."""
    stop_words = _stop_words(document)
    chunk_at = {
        offset: (chunk.start_char, chunk.end_char)
        for chunk in document.noun_chunks
        for offset in range(chunk.start_char, chunk.end_char)
    }
    places = [chunk_at.get(word.start, (word.start, word.end)) for word in words]
    is_content = [w.tag in _CONTENT_TAGS and w.start not in stop_words for w in words]
    lemmas: dict[tuple[int, int], frozenset[str]] = {}
    for word, place, content in zip(words, places, is_content, strict=True):
        if content:
            lemmas[place] = lemmas.get(place, frozenset()) | {word.lemma}
    for index, word in enumerate(words):
        if word.head is not None and is_content[index] and is_content[word.head]:
            child, head = (Phrase(*places[i], lemmas[places[i]]) for i in (index, word.head))
            if child != head:
                yield Relation(word.label, child, head)
                yield Relation(word.label, head, child)


def _stop_words(document: Any) -> set[int]:
    """Their offsets. "US" is not "us", and a number is content."""
    return {t.idx for t in document if t.is_stop and t.text != "US" and not t.like_num}
