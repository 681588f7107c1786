"""Times each step beside its peer, and prints one table. Run it on an otherwise idle machine.

It needs the extra `benchmarks`, and a checkout of ShuyangCao/cliff_summ.
"""

import argparse
import logging
import sys
import tempfile
from pathlib import Path

import corpus
import decoding
import training
from timing import Failed

PARTS = {
    "training": training.rows,
    "beams": decoding.beam_rows,
    "mining": decoding.mining_rows,
    "binarize": corpus.start_rows,
    "scale": corpus.scale_rows,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, required=True, help="has {xsum,cnndm}/{train,test}.jsonl")
    add("--cliff-plugin", type=Path, help="new_fairseq_implementation/model in that checkout")
    add("--only", nargs="+", choices=PARTS, default=list(PARTS), help="parts to run")
    add("--model", default="facebook/bart-base", help="is trained, and fills masks")
    add("--beam-model", default="facebook/bart-large-cnn", help="for beam search")
    add("--summarizer", help="for mining, if not the same")
    add("--summarizer-corpus", choices=["xsum", "cnndm"], default="cnndm", help="what it mines")
    add("--mined", type=int, default=16, help="articles to mine")
    add("--random-large", action="store_true", help="use random bart-large weights for all three")
    add("--fp16", action="store_true", help="on a GPU")
    add("--max-tokens", type=int, nargs="+", default=[1024], help="training's, the paper's first")
    add("--update-tokens", type=int, default=0, help="sets --update-freq for each of those")
    add("--batch-sizes", type=int, nargs="+", default=[8, 4], help="to try in beam search")
    add("--peers", nargs="+", default=decoding.PEERS, choices=decoding.PEERS, help="in beam search")
    add("--size", type=float, default=1, help="multiplies the numbers of articles")
    add("--largest", type=int, default=300_000, help="articles in the test of scale")
    add("--seed", type=int, default=1, help="chooses the articles")
    args = parser.parse_args()
    if "training" in args.only and not args.cliff_plugin:
        parser.error("timing training needs --cliff-plugin")
    return args


def save_random_large(tokenizer: str, folder: Path) -> str:
    """For a machine with no network. It decodes as bart-large-cnn does."""
    import transformers

    model = transformers.BartForConditionalGeneration(transformers.BartConfig())
    search = {"num_beams": 4, "min_length": 56, "max_length": 142, "length_penalty": 2.0}
    model.generation_config.update(**search, no_repeat_ngram_size=3, forced_bos_token_id=0)
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return str(folder)


def main() -> int:
    args, all_hold = parse_arguments(), True
    logging.basicConfig(level=logging.WARNING, force=True)  # fairseq sends all logs to stdout
    print("| Step | Peer | Peer's | Ours | Result | Target |\n|---|---|---|---|---|---|")
    for part in args.only:
        with tempfile.TemporaryDirectory() as folder:
            own = argparse.Namespace(**vars(args), work=Path(folder))
            if args.random_large:
                own.model = own.beam_model = save_random_large(args.model, own.work / "random")
            for row in PARTS[part](own):
                print(row, flush=True)
                all_hold &= row.holds
    return int(not all_hold)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failed as error:
        sys.exit(f"error: {error}")
