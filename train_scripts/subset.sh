#!/usr/bin/env bash
# CLIFF's SubsetFT (Goyal and Durrett 2021): only the pairs with no arc error.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/arcs.sh"
make_with "$SAMPLES/subset.jsonl" select "$SAMPLES/arcs.jsonl" --clean
prepare "$SAMPLES/subset.jsonl"
train subset fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${DURATION[@]}" \
  --criterion label_smoothed_cross_entropy
