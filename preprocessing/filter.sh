#!/usr/bin/env bash
# Usage: filter.sh METRIC|random N. MSCL, section 3.1: the N best pairs, in $SAMPLES/METRIC-N.jsonl.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

if [[ $1 == random ]]; then
  "$ROOT/preprocessing/data.sh"
  make_with "$SAMPLES/$1-$2.jsonl" select "$DATA/train.jsonl" --sample "$2" --seed "$SEED"
else
  "$ROOT/preprocessing/score.sh" "$1"
  make_with "$SAMPLES/$1-$2.jsonl" filter "$SAMPLES/scored-$1.jsonl" --metric "$1" --stored --top "$2"
fi
