"""The share of summaries with a name or a number that their article lacks.

A judge for `improve`, so it shares no recognizer and no matching rule with the product.
"""

import argparse
import re
from pathlib import Path

from fairseq_factuality.corpus.outputs import read_systems, system_paths
from fairseq_factuality.corpus.reader import read_records
from fairseq_factuality.reports.comparison import compare
from fairseq_factuality.reports.scores import Scores
from fairseq_factuality.reports.tables import as_markdown

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def numbers_in(text: str) -> list[str]:
    spelled = [word for word in re.findall(r"[a-z]+", text.lower()) if word in NUMBER_WORDS]
    digits = [number.replace(",", "") for number in NUMBER.findall(text)]
    return digits + [str(NUMBER_WORDS.index(word) + 2) for word in spelled]


def lacks_name(article: str, name: str) -> bool:
    """Each word of the name must start some word of the article."""
    words = re.findall(r"[^\W\d_]{2,}", name)
    return not all(re.search(rf"\b{re.escape(word)}", article, re.IGNORECASE) for word in words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="+", help="outputs, the baseline first")
    parser.add_argument("--data", type=Path, required=True)
    args = parser.parse_args()
    from transformers import pipeline

    recognize = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first")
    records, scores = list(read_records(args.data)), {}
    for system, summaries in read_systems(system_paths(args.systems), records).items():
        unsupported, counts = [], []
        found = recognize(summaries, batch_size=16)
        for record, summary, entities in zip(records, summaries, found, strict=True):
            names, numbers = [summary[e["start"] : e["end"]] for e in entities], numbers_in(summary)
            lacking = any(lacks_name(record.source, name) for name in names)
            lacking |= not set(numbers) <= set(numbers_in(record.source))
            unsupported.append(100.0 * lacking)
            counts.append(float(len(names) + len(numbers)))
        scores[system] = Scores({"with an unsupported one": unsupported, "in each": counts}, {})
    print(as_markdown(compare(scores).table()))


if __name__ == "__main__":
    main()
