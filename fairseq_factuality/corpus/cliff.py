"""The two layouts in which the CLIFF authors keep positives and negatives."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from .lines import read_lines

# For the number of an article's line, from 0, the fields to add to its record.
Samples = dict[int, dict[str, Any]]


def has_index_files(source: Path) -> bool:
    return source.with_suffix(".positive.index").is_file()


def indexed_samples(source: Path) -> Samples:
    """The newer layout: line i of an index lists the lines that belong to article i."""
    samples: Samples = defaultdict(dict)
    for kind in ("positive", "negative"):
        path = source.with_suffix(f".{kind}")
        texts = [line.strip() for _, line in read_lines(path)]
        for article, (place, line) in enumerate(read_lines(Path(f"{path}.index"))):
            chosen = [texts[_number(word, len(texts), place, path)] for word in line.split()]
            if kind == "positive" and chosen:
                samples[article]["target"] = chosen.pop()
            if chosen:
                samples[article][f"{kind}s"] = chosen
    return samples


def synthetic_folders(source: Path) -> list[Path]:
    """For xsum_raw/train.source, that is xsum_synthetic, if it exists."""
    raw = source.resolve().parent
    folder = raw.with_name(raw.name.removesuffix("_raw") + "_synthetic") if raw.name else raw
    return [folder] if raw.name.endswith("_raw") and folder.is_dir() else []


def synthetic_samples(
    source: Path, folders: Sequence[Path], articles: int, counts: Counter[str]
) -> Samples:
    """The original layout: a folder for each strategy, whose .other file names the articles."""
    split = "valid" if source.stem in ("val", "validation") else source.stem
    samples: Samples = defaultdict(lambda: defaultdict(list))
    for index in (p for folder in folders for p in sorted(folder.rglob(f"{split}.other"))):
        combined = index.with_suffix(".combine_target")
        if combined.is_file():
            for article, text in _numbered(index, combined, source, articles, counts):
                samples[article]["positives"].append({"text": text, "origin": "backtranslation"})
        else:
            origin, texts = (
                index.parent.name.removeprefix("negative_"),
                index.with_suffix(".raw_target"),
            )
            for article, text in _numbered(index, texts, source, articles, counts):
                samples[article]["negatives"].append({"text": text, "origin": origin})
        counts[f"folders of the CLIFF authors' samples read: {index.parent.name}"] += 1
    for fields in samples.values():
        del fields["positives"][-1:]  # an article's last positive is its reference
    return samples


def _numbered(
    index: Path, texts: Path, source: Path, articles: int, counts: Counter[str]
) -> Iterator[tuple[int, str]]:
    numbers = [(place, line.split()) for place, line in read_lines(index) if line.strip()]
    lines = [line.strip() for _, line in read_lines(texts)]
    if len(lines) < len(numbers) or any(lines[len(numbers) :]):
        raise InputError(
            f"{index} has {len(numbers):,} lines but {texts} has {len(lines):,}. Copy both again."
        )
    for (place, words), text in zip(numbers, lines, strict=False):
        if "-1" in words or not text:
            counts["samples that are empty or marked -1, left out"] += 1
        else:
            yield _number(words[0], articles, place, source), text


def _number(word: str, lines: int, place: str, path: Path) -> int:
    if not (word.isdecimal() and int(word) < lines):
        raise InputError(
            f"{place}: {word} is not among the {lines:,} lines of {path}, counted from 0. "
            "Use the files that belong together."
        )
    return int(word)
