#!/usr/bin/env bash
# CLIFF's CrsEntropy: the same start and updates as its other rows.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/data.sh"
prepare "$DATA/train.jsonl"
train cross-entropy fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${DURATION[@]}" \
  --criterion label_smoothed_cross_entropy
