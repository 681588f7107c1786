#!/usr/bin/env bash
# Usage: score.sh METRIC. Scores every training reference, in $SAMPLES/scored-METRIC.jsonl.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

"$ROOT/preprocessing/data.sh"
selectors "$1"
make_with "$SAMPLES/scored-$1.jsonl" augment "$DATA/train.jsonl" --strategy score --metric "$1" \
  "${SCORERS[@]}"
