#!/usr/bin/env bash
# The summarizer that mines samples and that later methods start from. At paper scale, a released one.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

if [[ $FINETUNED != "$SYSTEMS"/* ]]; then exit 0; fi
"$ROOT/preprocessing/data.sh"
prepare "$DATA/train.jsonl" pretrained
train finetuned fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" \
  --criterion label_smoothed_cross_entropy "${FINETUNING[@]}"
