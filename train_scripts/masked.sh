#!/usr/bin/env bash
# MSCL's DAE row (Goyal and Durrett 2021): no loss on the words of non-factual arcs.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/arcs.sh"
prepare "$SAMPLES/arcs.jsonl"
train masked fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${DURATION[@]}" \
  --criterion masked_ce
