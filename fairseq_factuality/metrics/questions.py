"""What the question-based metrics share: answers to ask about, questions, and token F1."""

import re
import string
from collections import Counter
from collections.abc import Collection, Sequence

from ..text.pipeline import Pipeline
from .engines.seq2seq import Seq2Seq

ARTICLES = ("a", "an", "the")
GENERAL_MODEL = "google/flan-t5-base"
ANSWER_FIRST = "answer: {answer}  context: {text} </s>"

_INSTRUCTION = 'Text: {text}\n\nWrite a question about the text whose answer is "{answer}".'
_LONGEST_QUESTION = 32
_PUNCTUATION = str.maketrans("", "", string.punctuation)


def answer_candidates(
    texts: Sequence[str], pipeline: Pipeline, *, distinct: bool
) -> list[list[str]]:
    """Entities, then noun chunks. With `distinct`, no repeats and no bare pronouns."""
    found = []
    for document in pipeline.documents(texts, syntax=True):
        spans = [*document.ents, *document.noun_chunks]
        if distinct:
            first = {span.text.lower(): span for span in reversed(spans)}
            spans = [s for s in spans if first[s.text.lower()] is s and s.root.pos_ != "PRON"]
        found.append([span.text for span in spans])
    return found


def ask(
    writer: Seq2Seq, wanted: Sequence[tuple[str, str]], template: str, beams: int = 1
) -> list[list[str]]:
    """For each answer and its text, the questions, best first."""
    template = _INSTRUCTION if writer.follows_instructions else template
    prompts = [template.format(answer=answer, text=text) for answer, text in wanted]
    written = writer.write(prompts, most=_LONGEST_QUESTION, beams=beams)
    return [[re.sub(r"^question: *", "", text) for text in found.texts] for found in written]


def normalized(text: str, ignored: Collection[str] = ARTICLES) -> list[str]:
    return [word for word in text.lower().translate(_PUNCTUATION).split() if word not in ignored]


def token_f1(first: Sequence[str], second: Sequence[str]) -> float:
    if not (first and second):
        return float(not first and not second)
    return 2 * (Counter(first) & Counter(second)).total() / (len(first) + len(second))
