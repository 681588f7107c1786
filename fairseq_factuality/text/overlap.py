"""Finds an article again, though its case, spacing, ends or boilerplate differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from .matching import words_of

_RUN, _CHARACTERS_READ = 5, 3000
_LEAST_SHARED = 0.5  # of the shorter text's runs of words


def _runs(article: str) -> set[int]:
    words = words_of(article[:_CHARACTERS_READ])
    return {hash(tuple(words[i : i + _RUN])) for i in range(max(len(words) - _RUN + 1, 1))}


class ArticleIndex:
    def __init__(self, articles: Iterable[str]) -> None:
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._sizes = []
        for place, runs in enumerate(map(_runs, articles)):
            self._sizes.append(len(runs))
            for run in runs:
                self._holders[run].append(place)

    def matches(self, article: str) -> dict[int, float]:
        """The places of those that are this article, with their Jaccard similarity to it."""
        runs = _runs(article)
        shared = Counter(place for run in runs for place in self._holders.get(run, ()))
        return {
            place: count / (len(runs) + self._sizes[place] - count)
            for place, count in shared.items()
            if count >= _LEAST_SHARED * min(len(runs), self._sizes[place])
        }
