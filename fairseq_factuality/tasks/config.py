"""The task's flags."""

from dataclasses import dataclass
from typing import Optional

from fairseq.dataclass import FairseqDataclass
from omegaconf import II

from ..criterions.base import flag
from ..data.selection import Limits
from ..text.pipeline import DEFAULT_PIPELINE


def listed(value: str | None) -> list[str]:
    """The items of a flag that separates them by commas."""
    return [item.strip() for item in (value or "").split(",") if item.strip()]


@dataclass
class SummarizationConfig(FairseqDataclass):
    data: Optional[str] = flag(None, "a folder written by `fairseq-factuality binarize`")
    negatives: Optional[str] = flag(
        None, "origins of the negatives to use, separated by commas (default: all)"
    )
    negatives_per_article: int = flag(Limits.negatives, "most negatives drawn in each epoch")
    positives_per_article: int = flag(
        Limits.positives, "most positives drawn in each epoch, besides the reference"
    )
    annotated_per_article: int = flag(Limits.annotated, "most annotated ones drawn in each epoch")
    max_batch_summaries: int = flag(256, "most summaries decoded in one batch")
    max_source_positions: Optional[int] = flag(
        None, "cut articles to this many tokens (default: all that the model reads)"
    )
    max_target_positions: Optional[int] = flag(
        None, "cut training summaries to this many tokens (default: all that the model reads)"
    )
    truncate_source: bool = flag(False, "always so; accepted for fairseq's BART recipes")
    autocast_bf16: bool = flag(
        False, "multiply matrices in bf16 and keep the weights in fp32, on a CPU or a GPU"
    )
    reference_model: Optional[str] = flag(
        None, "the model behind p_MLE and DPO's reference (default: the one the run began from)"
    )
    likelihoods_dir: Optional[str] = flag(
        None, "where its likelihoods are stored (default: DATA/likelihoods)"
    )
    eval_metrics: Optional[str] = flag(
        None, "decode in validation, and log these metrics, separated by commas, and the guards"
    )
    eval_articles: int = flag(200, "articles to decode in each validation")
    eval_decoding: str = flag("{}", "JSON that changes the checkpoint's beam search for that")
    metric_model: Optional[str] = flag(None, "[KEY=]MODEL for those metrics, separated by commas")
    spacy_model: str = flag(DEFAULT_PIPELINE, "the pipeline that finds entities for those metrics")
    entity_types: Optional[str] = flag(None, "further types of it to use, separated by commas")
    terms: Optional[str] = flag(None, "TYPE=FILE lists of terms to use, separated by commas")
    dump_confidence: Optional[str] = flag(
        None, "fairseq-generate: write every beam, with its tokens' probabilities, to this file"
    )
    run_identity: str = flag("", "filled in: a hash of the settings, for resuming that file")
    resuming: bool = flag(False, "filled in: whether the run continues from its own checkpoint")
    start_checkpoint: Optional[str] = flag(
        None, "filled in from --finetune-from-model, --restore-file, --save-dir or --path"
    )
    cpu: bool = II("common.cpu")
    num_shards: int = II("dataset.num_shards")
    shard_id: int = II("dataset.shard_id")
    seed: int = II("common.seed")
    train_subset: str = II("dataset.train_subset")
