#!/usr/bin/env bash
# Usage: filtered.sh METRIC N. MSCL, section 4.5: cross-entropy on the N most factual pairs.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/filter.sh" "$1" "$2"
prepare "$SAMPLES/$1-$2.jsonl" finetuned
train "filtered-$1-$2" fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${MSCL_DURATION[@]}" \
  --criterion label_smoothed_cross_entropy
