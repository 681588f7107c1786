#!/usr/bin/env bash
# Usage: unlikelihood.sh STRATEGY. CLIFF's comparison, which penalizes every token of a negative.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/$1.sh"
prepare "$SAMPLES/$1.jsonl"
train "unlikelihood-$1" fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${DURATION[@]}" \
  --criterion unlikelihood --unlikelihood-tokens all --negatives-per-article "$NEGATIVES"
