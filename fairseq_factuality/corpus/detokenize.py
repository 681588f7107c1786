"""Undoes the tokenization and lowercasing of published annotation sets."""

import re
from collections import Counter
from collections.abc import Sequence

from .record import Span

_ESCAPES = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_TOKENIZED = re.compile(r" , |` ?`|- ?lrb ?-", re.IGNORECASE)
_SPURIOUS_SPACE = re.compile(
    r"(?<=[(\[£$€#\u2018\u201c]) "
    r"| (?=[)\]%\u2019\u201d]|[,.;:!?](?!\w)|(?:n't|'s|'re|'ve|'ll|'d|'m)\b)"
)
_QUOTED = re.compile(r'"[^"]*"')
# Spaces that a writer may have meant, so the article decides.
_HYPHEN = re.compile(r"(?<=\w) ([-/]) (?=(\w+))")
_UNIT = re.compile(r"\b(\d[\d.,]*) (m|bn|km|ft|am|pm|mph|kg|cm|mm)\b")
_PUNCTUATION = "'.,!?"
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_START = r"(?:^|(?<=[.!?] ))"


def restore_article(article: str) -> str:
    """One that was never tokenized is left alone."""
    if not (article.islower() or _TOKENIZED.search(article)):
        return article
    text = re.sub(r"- ?([lr][rsc]b) ?-", lambda m: _ESCAPES[m[1].lower()], article, flags=re.I)
    text = re.sub(r" ?''", '"', re.sub(r"` ?` ?", '"', text))
    return _without_spurious_spaces(text, "")


def restore_summary(text: str, spans: Sequence[Span], article: str) -> tuple[str, list[Span]]:
    """Only spaces and case change, so a span keeps the characters that it had."""
    restored = _without_spurious_spaces(text, article)
    if restored.islower() and not article.islower():
        restored = _in_the_articles_case(restored, article)
    places = [index for index, character in enumerate(restored) if not character.isspace()]

    def solid_before(index: int) -> int:
        return len("".join(text[:index].split()))

    return restored, [
        Span(places[solid_before(start)], places[solid_before(end) - 1] + 1, label)
        for start, end, label in spans
    ]


def _without_spurious_spaces(text: str, article: str) -> str:
    def hyphen(match: re.Match[str]) -> str:
        before = re.split(r"\W", match.string[: match.start()][-40:])[-1]
        return match[0] if f"{before}{match[0]}{match[2]}" in article else match[1]

    text = _HYPHEN.sub(hyphen, " ".join(text.split()))
    text = _opening_quotes_moved(text, article)
    text = _UNIT.sub(lambda m: m[0] if m[0] in article else m[1] + m[2], text)
    return _SPURIOUS_SPACE.sub("", _QUOTED.sub(lambda m: f'"{m[0][1:-1].strip()}"', text))


def _opening_quotes_moved(text: str, article: str) -> str:
    """Makes "a 'traitor'" of "a' traitor'". After an s, the mark may be a possessive."""
    is_open = False

    def mark(match: re.Match[str]) -> str:
        nonlocal is_open
        before, after = text[: match.start()][-1:], text[match.end() :].partition(" ")[0]
        detached = match[0] != "'" and (
            before != "s" or f" '{after.strip(_PUNCTUATION)}" in article
        )
        is_open = not is_open and (detached or before in ("", " "))
        return " '" if is_open and detached and before.strip() else match[0]

    return re.sub(r"(?:(?<!\w)'|'(?!\w)) ?", mark, text)


def _in_the_articles_case(text: str, article: str) -> str:
    # A capital at the start of a sentence says little about the word.
    starts = {match.end() for match in re.finditer(rf'{_SENTENCE_START}"?', article)}
    votes: Counter[str] = Counter()
    for word in _WORD.finditer(article):
        votes[word[0]] += 1 if word.start() in starts else 1000
    usual = {word.lower(): word for word, _ in reversed(votes.most_common())}

    def recased(word: re.Match[str]) -> str:
        known = usual.get(word[0], word[0])
        return known if len(known) == len(word[0]) and word[0] not in ("a", "the") else word[0]

    return re.sub(rf"{_SENTENCE_START}[a-z]", lambda m: m[0].upper(), _WORD.sub(recased, text))
