"""The tokenizer of fairseq's own BART folders: GPT-2's BPE, renumbered by dict.txt."""

import json
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from ..corpus.lines import read_lines
from ..errors import InputError
from ..text.subwords import Subwords

GPT2_ON_THE_HUB = "openai-community/gpt2"
_FIRST_SYMBOLS, _MASK = ["<s>", "<pad>", "</s>", "<unk>"], "<mask>"


def subwords_beside(checkpoint: Path) -> Subwords:
    folder = checkpoint.parent
    dictionaries = [folder / name for name in ("dict.txt", "dict.source.txt")]
    dictionary = next((path for path in dictionaries if path.is_file()), None)
    if dictionary is None:
        raise InputError(f"{checkpoint} carries no tokenizer. Put its dict.txt in the same folder.")
    encoder_file, merges_file = _bpe_files(folder)
    piece_of = {str(id_): piece for piece, id_ in json.loads(encoder_file.read_bytes()).items()}
    entries = [line.split()[0] for _, line in read_lines(dictionary) if line.strip()]
    if not piece_of.keys() <= set(entries):
        raise InputError(
            f"{dictionary} does not list GPT-2's BPE ids. Use the model's own dict.txt."
        )
    # What is not a BPE id is filler, such as madeupword0000.
    symbols = dict.fromkeys([*_FIRST_SYMBOLS, *(piece_of.get(e, e) for e in entries), _MASK])
    lines = [line for _, line in read_lines(merges_file) if not line.startswith("#version")]
    merges = [(left, right) for left, right in map(str.split, filter(None, lines))]
    tokenizer = Tokenizer(models.BPE({symbol: i for i, symbol in enumerate(symbols)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([*_FIRST_SYMBOLS, _MASK])
    return Subwords(tokenizer.to_str())


def _bpe_files(folder: Path) -> tuple[Path, Path]:
    local = folder / "encoder.json", folder / "vocab.bpe"
    if all(path.is_file() for path in local):
        return local
    from huggingface_hub import hf_hub_download

    try:
        encoder, merges = (
            hf_hub_download(GPT2_ON_THE_HUB, n) for n in ("vocab.json", "merges.txt")
        )
    except OSError:
        raise InputError(
            f"GPT-2's BPE could not be downloaded. Put encoder.json and vocab.bpe in {folder}."
        ) from None
    return Path(encoder), Path(merges)
