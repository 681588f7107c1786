"""Synonyms from a WordNet database, where its own packages or NLTK put one."""

import os
import re
import zipfile
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from ..errors import InputError

_PARTS = ("noun", "verb", "adj", "adv")
_USUAL_PLACES = (
    "/usr/share/wordnet",
    "~/nltk_data/corpora/wordnet",
    "~/nltk_data/corpora/wordnet.zip",
)


class Synonyms:
    def __init__(self, place: str | None = None) -> None:
        """`place` is a folder with data.noun and its like, NLTK's wordnet.zip, or "none"."""
        self.place = place or os.environ.get("WNSEARCHDIR")

    def of(self, lemma: str) -> set[str]:
        """The word itself is among them, or a name would not even match itself."""
        return {lemma}.union(*self.synsets.get(lemma, ()))

    @cached_property
    def synsets(self) -> dict[str, list[tuple[str, ...]]]:
        synsets = defaultdict(list)
        for part in _PARTS if self.place != "none" else ():
            for line in (self._folder / f"data.{part}").read_text().splitlines():
                if line[:1].isdigit():  # the licence at the top is indented
                    _, _, _, count, *rest = line.split()
                    written = rest[: 2 * int(count, 16) : 2]
                    words = tuple(re.sub(r"\(\w+\)$", "", word).lower() for word in written)
                    for word in words:
                        synsets[word].append(words)
        return synsets

    @cached_property
    def _folder(self) -> Path | zipfile.Path:
        places = [self.place] if self.place else _USUAL_PLACES
        for path in (Path(place).expanduser() for place in places):
            folder = zipfile.Path(path, "wordnet/") if zipfile.is_zipfile(path) else path
            if (folder / "data.noun").exists():
                return folder
        raise InputError(
            f"there is no WordNet at {' or '.join(places)}. Install Debian's wordnet-base, or run "
            "`python -m nltk.downloader wordnet`, or pass --wordnet FOLDER or --wordnet none."
        )
