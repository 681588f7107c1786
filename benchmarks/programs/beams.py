"""Beam search in Transformers or CTranslate2. Usage: beams.py LIBRARY MODEL JOB.json."""

import json
import os
import sys
from pathlib import Path
from typing import Any


def with_transformers(name: str, job: dict[str, Any]) -> None:
    import torch
    from transformers import AutoModelForSeq2SeqLM

    device, dtype = ("cuda", torch.float16) if job["fp16"] else ("cpu", torch.float32)
    model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=dtype).to(device)
    articles, size, pad = sorted(job["articles"], key=len), job["batch"], model.config.pad_token_id
    for first in range(0, len(articles), size):
        rows = [torch.tensor(ids, device=device) for ids in articles[first : first + size]]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=pad)
        found = model.generate(
            ids,
            attention_mask=ids != pad,
            num_beams=job["beam"],
            num_return_sequences=job["beam"],
            min_length=job["min_len"] + 1,
            max_length=job["max_len_b"] + 2,
            length_penalty=job["lenpen"],
            no_repeat_ngram_size=job["no_repeat_ngram_size"],
            early_stopping=True,
            output_scores=True,
            return_dict_in_generate=True,
        )
        print(model.compute_transition_scores(found.sequences, found.scores, found.beam_indices))


def with_ctranslate2(name: str, job: dict[str, Any]) -> None:
    """It gives each beam's score, and no token's."""
    from ctranslate2 import Translator

    device, precision = ("cuda", "float16") if job["fp16"] else ("cpu", "float32")
    model = Translator(name, device, compute_type=precision, intra_threads=os.cpu_count())
    symbols = json.loads(Path(name, "shared_vocabulary.json").read_bytes())
    for found in model.translate_batch(
        [[symbols[id_] for id_ in ids] for ids in job["articles"]],
        target_prefix=[["<s>"]] * len(job["articles"]),
        max_batch_size=job["batch"],
        beam_size=job["beam"],
        num_hypotheses=job["beam"],
        min_decoding_length=job["min_len"],
        max_decoding_length=job["max_len_b"] + 1,
        length_penalty=job["lenpen"],
        no_repeat_ngram_size=job["no_repeat_ngram_size"],
        return_scores=True,
    ):
        print(found)


if __name__ == "__main__":
    library, model, job = sys.argv[1:]
    decode = {"Transformers": with_transformers, "CTranslate2": with_ctranslate2}[library]
    decode(model, json.loads(Path(job).read_bytes()))
