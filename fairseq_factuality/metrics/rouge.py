"""ROUGE-1, ROUGE-2 and summary-level ROUGE-L F1 (Lin 2004), as ROUGE-1.5.5 computes them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from ..corpus.record import Record
from ..text.sentences import split_sentences
from ..text.stemming import stem
from .base import Columns, Metric

Sentences = list[list[str]]
_WORD = re.compile(r"[a-z0-9]+")
# The only things that the PTB tokenizer does to letters and digits.
_BRACKET = re.compile(r"(?<=\S)[][(){}]|[][(){}](?=\S)")
_BRACKET_NAMES = dict(
    zip("()[]{}", (" lrb ", " rrb ", " lsb ", " rsb ", " lcb ", " rcb "), strict=True)
)
_TWO_WORDS = re.compile(
    r"(?<=[a-z])(?=n['\u2019]t\b)|(?<=\bcan)(?=not\b)|(?<=\b(?:gon|wan))(?=na\b)|(?<=\bgot)(?=ta\b)",
    re.IGNORECASE,
)


class Rouge(Metric):
    name = "rouge"
    columns = ("rouge1", "rouge2", "rougeL")
    signature = "rouge-1.5.5|stem:porter+wordnet|L:summary|tok:ptb"

    def score(self, summaries: Sequence[str], records: Sequence[Record]) -> Columns:
        pairs = zip(summaries, records, strict=True)
        rows = [rouge(summary, record.reference().text) for summary, record in pairs]
        return {name: [row[i] for row in rows] for i, name in enumerate(self.columns)}


def rouge(summary: str, reference: str) -> tuple[float, float, float]:
    ours, theirs = _stemmed(summary), _stemmed(reference)
    our_words, their_words = list(chain(*ours)), list(chain(*theirs))
    sizes = len(our_words) + len(their_words)
    shared = Counter(our_words) & Counter(their_words)
    our_pairs, their_pairs = Counter(pairwise(our_words)), Counter(pairwise(their_words))
    return (
        _f1(shared.total(), sizes),
        _f1((our_pairs & their_pairs).total(), our_pairs.total() + their_pairs.total()),
        _f1((_union_lcs(ours, theirs) & shared).total(), sizes),
    )


def _f1(hits: int, both_sizes: int) -> float:
    return 200 * hits / both_sizes if hits else 0.0


def sentences_of(text: str) -> Sentences:
    """The words that the script would see after the PTB tokenizer. Tokenized text is unchanged."""
    sentences = split_sentences(text, at_full_stops_only=True)
    spelled = (_BRACKET.sub(lambda found: _BRACKET_NAMES[found[0]], s) for s in sentences)
    return [_WORD.findall(_TWO_WORDS.sub(" ", sentence).lower()) for sentence in spelled]


def _stemmed(text: str) -> Sentences:
    return [[*map(stem, sentence)] for sentence in sentences_of(text)]


def _union_lcs(summary: Sentences, reference: Sentences) -> Counter[str]:
    """The reference's words that lie on a longest common subsequence with any summary sentence."""
    hits: Counter[str] = Counter()
    for sentence in reference:
        positions = set(chain.from_iterable(_lcs_positions(sentence, other) for other in summary))
        hits.update(sentence[position] for position in positions)
    return hits


def _lcs_positions(reference: list[str], summary: list[str]) -> list[int]:
    """Bit-parallel LCS: bit i of a column is 0 where row i adds to the length."""
    matches: dict[str, int] = {}
    for position, word in enumerate(reference):
        matches[word] = matches.get(word, 0) | 1 << position
    column, columns = (1 << len(reference)) - 1, []
    for word in summary:
        matched = column & matches.get(word, 0)
        column = (column + matched) | (column - matched)
        columns.append(column)
    positions, i, j = [], len(reference) - 1, len(summary) - 1
    while i >= 0 and j >= 0:
        if reference[i] == summary[j]:
            positions.append(i)
            i, j = i - 1, j - 1
        elif columns[j] >> i & 1:  # on a tie, the script steps back in the reference
            i -= 1
        else:
            j -= 1
    return positions
