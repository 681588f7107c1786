"""Dependency trees from spaCy or Stanza, in one form."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from ..errors import InputError
from .pipeline import MAX_CHARACTERS, Pipeline


class Word(NamedTuple):
    start: int
    end: int
    lemma: str
    tag: str  # the universal part of speech
    head: int | None  # its governor's place in the text's words
    label: str


class Parser(Protocol):
    def parse(self, texts: Sequence[str]) -> list[list[Word]]: ...


class SpacyParser:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def parse(self, texts: Sequence[str]) -> list[list[Word]]:
        documents = self.pipeline.documents(texts, syntax=True)
        return [[_spacy_word(token) for token in document] for document in documents]


def _spacy_word(token: Any) -> Word:
    head, label = token.head, token.dep_
    # As in Universal Dependencies, "found in Leeds" links Leeds to found, and not to in.
    while label == "pobj" and head.dep_ in ("prep", "agent", "dative", "pcomp"):
        head = head.head
    governor = None if head.i == token.i else head.i
    end = token.idx + len(token)
    return Word(token.idx, end, (token.lemma_ or token.text).lower(), token.pos_, governor, label)


class StanzaParser:
    def __init__(self) -> None:
        # Strategies ask for the same articles one after another.
        self._words = lru_cache(1024)(lambda text: stanza_words(self._nlp(text[:MAX_CHARACTERS])))

    def parse(self, texts: Sequence[str]) -> list[list[Word]]:
        return [self._words(text) for text in texts]

    @cached_property
    def _nlp(self) -> Any:
        try:
            import stanza

            return stanza.Pipeline(
                "en", processors="tokenize,mwt,pos,lemma,depparse", verbose=False
            )
        except (ImportError, OSError) as error:
            raise InputError(
                f"Stanza or its English models are missing ({type(error).__name__}). Install the "
                "extra `stanza` on a machine that can download them, or use --parser spacy."
            ) from None


def stanza_words(document: Any) -> list[Word]:
    words: list[Word] = []
    for sentence in document.sentences:
        before = len(words)
        for word in sentence.words:
            # The words of a token such as "won't" may have no offsets of their own.
            placed = word.parent if word.start_char is None else word
            head = before + word.head - 1 if word.head else None
            lemma = (word.lemma or word.text).lower()
            words.append(
                Word(placed.start_char, placed.end_char, lemma, word.upos, head, word.deprel)
            )
    return words
