#!/usr/bin/env bash
# Usage: gold_factual.sh λ. Trains on the human-labelled BART summaries of XSum articles.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/annotations.sh"
prepare "$RUNS/labels/gold.jsonl" finetuned
train "gold-$1" fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${GOLD_SCHEDULE[@]}" \
  --criterion gold_factual --gold-penalty "$1" --gold-horizon 5 --gold-subwords all
