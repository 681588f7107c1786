#!/usr/bin/env bash
# Usage: combine.sh A+B+…. The samples of those strategies together, in $SAMPLES/all-A+B+….jsonl.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

files=()
for strategy in ${1//+/ }; do
  "$ROOT/preprocessing/$strategy.sh"
  files+=("$SAMPLES/$strategy.jsonl")
done
make_with "$SAMPLES/all-$1.jsonl" merge --samples "${files[@]}" --data "$DATA/train.jsonl"
