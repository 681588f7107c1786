"""Mining in the manner of CLIFF's authors: stock fairseq or Transformers in fp32, a row a prefix.

Usage: mine.py STRATEGY TRANSFORMERS_FOLDER STOCK_CHECKPOINT RECORDS SEARCH_JSON. It does less than
they do: it tags with spaCy and not Stanza, parses no article, and filters nothing.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

BATCH, SAMPLES, TOP_P, ROOM_TO_GROW = 16, 3, 0.7, 20
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def batches(rows: list[tuple[str, str]]) -> Iterator[tuple[list[str], list[str]]]:
    rows = sorted(rows, key=lambda row: len(row[0]))
    for first in range(0, len(rows), BATCH):
        inputs, prefixes = zip(*rows[first : first + BATCH], strict=True)
        yield list(inputs), list(prefixes)


def with_fairseq(rows: list[tuple[str, str]], samples: bool) -> Iterator[Any]:
    from fairseq.checkpoint_utils import load_model_ensemble_and_task
    from fairseq.search import Sampling
    from fairseq.sequence_generator import SequenceGenerator

    (model,), _, task = load_model_ensemble_and_task([checkpoint])
    words, settings = task.target_dictionary, json.loads(search)
    generator = SequenceGenerator(
        [model.to(DEVICE)],
        words,
        beam_size=SAMPLES if samples else settings["beam"],
        min_len=1 if samples else settings["min_len"],
        max_len_b=settings["max_len_b"],
        len_penalty=settings["lenpen"],
        no_repeat_ngram_size=0 if samples else settings["no_repeat_ngram_size"],
        search_strategy=Sampling(words, sampling_topp=TOP_P) if samples else None,
    )
    for articles, prefixes in batches(rows):
        ids, forced = (
            tokenizer(
                texts, padding=True, truncation=True, max_length=1024, return_tensors="pt"
            ).input_ids.to(DEVICE)
            for texts in (articles, prefixes)
        )
        forced = forced.masked_fill(forced == words.eos(), words.pad())[:, :-1]
        batch = {"net_input": {"src_tokens": ids, "src_lengths": ids.ne(words.pad()).sum(dim=1)}}
        for beams in generator.generate([model], batch, prefix_tokens=forced):
            yield from (beam["tokens"] for beam in beams)


def with_transformers(rows: list[tuple[str, str]]) -> Iterator[Any]:
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).to(DEVICE)
    for texts, _ in batches(rows):
        inputs = tokenizer(texts, padding=True, return_tensors="pt").to(DEVICE)
        yield from model.generate(
            **inputs,
            do_sample=True,
            num_beams=1,
            top_p=TOP_P,
            top_k=0,
            num_return_sequences=SAMPLES,
            no_repeat_ngram_size=0,
            min_length=0,
            max_length=inputs.input_ids.size(1) + ROOM_TO_GROW,
        )


if __name__ == "__main__":
    strategy, folder, checkpoint, path, search = sys.argv[1:]
    records = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    nlp, tokenizer = spacy.load("en_core_web_sm"), AutoTokenizer.from_pretrained(folder)
    if strategy == "syslowcon":
        outputs = with_fairseq([(record["source"], "") for record in records], samples=False)
    else:
        sites = [
            (record["source"], parsed.text[: e.start_char].rstrip(), parsed.text[e.end_char :])
            for record, parsed in zip(records, nlp.pipe(r["target"] for r in records), strict=True)
            for e in parsed.ents
        ]
        if strategy == "regenent":
            outputs = with_fairseq(
                [(article, before) for article, before, _ in sites], samples=True
            )
        else:
            outputs = with_transformers([(f"{a}<mask>{b}", "") for _, a, b in sites])
    texts = [tokenizer.decode(ids, skip_special_tokens=True) for ids in outputs]
    print(len(texts), "texts with", sum(len(parsed.ents) for parsed in nlp.pipe(texts)), "entities")
