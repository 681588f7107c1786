#!/usr/bin/env bash
# Usage: cliff.sh STRATEGY[+STRATEGY]|batch [VARIANT FLAGS…]. Trains cliff-STRATEGY[-VARIANT].
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

samples=backtranslation+$1 negatives=(--negatives-per-article "$NEGATIVES") marks=()
if [[ $1 == batch ]]; then
  samples=backtranslation negatives=(--in-batch-negatives --negatives-per-article 0)
fi
"$ROOT/preprocessing/combine.sh" "$samples"
if [[ " $* " == *" entity "* ]]; then marks=(--mark-entities); fi
prepare "$SAMPLES/all-$samples.jsonl" "" ${marks[@]+"${marks[@]}"}
train "cliff-$1${2:+-$2}" fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${DURATION[@]}" \
  --criterion contrastive_ce --contrastive-weight 1 --contrastive-temperature 1 \
  "${CLIFF_FLAGS[@]}" "${negatives[@]}" "${@:3}"
