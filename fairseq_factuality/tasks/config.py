"""The task's flags."""

from dataclasses import dataclass, field
from typing import Any, Optional

from fairseq.dataclass import FairseqDataclass
from omegaconf import II

from ..data.selection import Limits


def _flag(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class SummarizationConfig(FairseqDataclass):
    data: Optional[str] = _flag(None, "a folder written by `fairseq-factuality binarize`")
    negatives: Optional[str] = _flag(
        None, "origins of the negatives to use, separated by commas (default: all)"
    )
    negatives_per_article: int = _flag(Limits.negatives, "most negatives drawn in each epoch")
    positives_per_article: int = _flag(
        Limits.positives, "most positives drawn in each epoch, besides the reference"
    )
    max_batch_summaries: int = _flag(256, "most summaries decoded in one batch")
    max_source_positions: Optional[int] = _flag(
        None, "cut articles to this many tokens (default: all that the model reads)"
    )
    max_target_positions: Optional[int] = _flag(
        None, "cut training summaries to this many tokens (default: all that the model reads)"
    )
    truncate_source: bool = _flag(False, "always so; accepted for fairseq's BART recipes")
    autocast_bf16: bool = _flag(
        False, "multiply matrices in bf16 and keep the weights in fp32, on a CPU or a GPU"
    )
    start_checkpoint: Optional[str] = _flag(
        None, "filled in from --finetune-from-model, --restore-file, --save-dir or --path"
    )
    seed: int = II("common.seed")
    train_subset: str = II("dataset.train_subset")
