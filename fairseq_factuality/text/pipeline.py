"""spaCy, run on each text once, and only as far as it is needed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from ..corpus.lines import read_lines
from ..errors import InputError

DEFAULT_PIPELINE = "en_core_web_sm"
# spaCy's memory grows with a text's length. This is several times what any model here reads.
MAX_CHARACTERS = 50_000

_SYNTAX = ("tagger", "morphologizer", "parser", "attribute_ruler", "lemmatizer")
_BATCH = 16


class Pipeline:
    """Entities are found before any parsing, so they are the same with it and without."""

    def __init__(self, name: str, term_files: Collection[tuple[str, Path]] = ()) -> None:
        self.name, self.term_files = name, term_files
        self._remembered: dict[str, Any] | None = None

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Within this block, no text goes through a component twice."""
        outer = self._remembered
        self._remembered = {} if outer is None else outer
        try:
            yield
        finally:
            self._remembered = outer

    def documents(self, texts: Sequence[str], *, syntax: bool = False) -> list[Any]:
        """spaCy's documents for the first MAX_CHARACTERS of each text."""
        known = {} if self._remembered is None else self._remembered
        new = sorted((text for text in dict.fromkeys(texts) if text not in known), key=len)
        later = self._syntax_components
        made = self.nlp.pipe(
            (text[:MAX_CHARACTERS] for text in new), batch_size=_BATCH, disable=later
        )
        known.update(zip(new, made, strict=True))
        if syntax:
            self._parse([known[text] for text in dict.fromkeys(texts)])
        return [known[text] for text in texts]

    def _parse(self, documents: Iterable[Any]) -> None:
        if "parser" not in self.nlp.pipe_names:
            raise InputError(f"{self.name} has no parser. Choose another with --spacy-model.")
        unparsed = sorted((d for d in documents if not d.user_data.get("parsed")), key=len)
        for name in self._syntax_components:
            unparsed = list(self.nlp.get_pipe(name).pipe(unparsed, batch_size=_BATCH))
        for document in unparsed:
            document.user_data["parsed"] = True

    @cached_property
    def _syntax_components(self) -> list[str]:
        def serves_only_syntax(component: Any) -> bool:
            listeners = getattr(component, "listening_components", None)
            return listeners is not None and set(listeners) <= set(_SYNTAX)

        return [n for n, c in self.nlp.pipeline if n in _SYNTAX or serves_only_syntax(c)]

    @cached_property
    def nlp(self) -> Any:
        import spacy

        try:
            nlp = spacy.load(self.name, exclude=["senter"])
        except OSError:
            raise InputError(
                f"spaCy has no pipeline {self.name}. Install it with "
                f"`python -m spacy download {self.name}`, or choose one with --spacy-model."
            ) from None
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
