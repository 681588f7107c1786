#!/usr/bin/env bash
# Usage: mscl.sh METRIC|random. The paper gives no a, so this trains mscl-METRIC-A for each of
# MSCL_ALPHAS, and writes the name of the best on the validation set to mscl-METRIC.chosen.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/mscl.sh" "$1"
prepare "$SAMPLES/mscl-$FAMILY-$1.jsonl" finetuned
for alpha in $MSCL_ALPHAS; do
  name=mscl-$1-$alpha
  train "$name" fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
    "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${MSCL_DURATION[@]}" \
    --criterion mscl --mscl-alpha "$alpha" "${MSCL_FLAGS[@]}"
done
if [[ $MSCL_ALPHAS != *" "* ]]; then
  step "$SYSTEMS/mscl-$1.chosen" --capture -- echo "$name"
  exit 0
fi

TEST=$DATA/valid.jsonl
system finetuned finetuned "$FINETUNED"
for alpha in $MSCL_ALPHAS; do system "mscl-$1-$alpha" "mscl-$1-$alpha"; done
compare_rows "$SYSTEMS/mscl-$1.sweep.json" "rouge,$MSCL_METRIC"
# The paper's model loses 5.75 points of ROUGE-L.
capture "$SYSTEMS/mscl-$1.chosen" choose "$SYSTEMS/mscl-$1.sweep.json" --by "$MSCL_METRIC" \
  --rouge-budget 6 --otherwise "$name"
