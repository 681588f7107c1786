#!/usr/bin/env bash
# CLIFF, figures 3, 6 and 7: token probabilities by kind of word and error, and the threshold.
export FAMILY=bart
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

draw() {
  "$ROOT/preprocessing/annotations.sh"
  "$ROOT/train_scripts/finetuned.sh"
  local name=$TABLES/cliff_figure3.$DATASET
  step "$name.txt" -o "$name.png" --capture -- fairseq-factuality tune-threshold \
    "$RUNS/labels/cliff.$DATASET.bart.jsonl" --model "$FINETUNED" --plot "$name.png" "${PRECISION[@]}"
  is_dry || { echo "$name.png" && cat "$name.txt"; }
}

for_each DATASET "$DATASETS" draw
is_dry || echo "Published: a threshold of 0.21, with an F1 of 73.99 on XSum and 40.49 on CNN/DM."
