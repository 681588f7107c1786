"""Working through a corpus a piece at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def with_progress(items: Iterable[T], description: str, unit: str = "articles") -> Iterable[T]:
    """Count `items` on standard error as they pass, if that is a terminal."""
    from tqdm import tqdm

    return tqdm(items, desc=description, unit=f" {unit}", disable=None, leave=False)
