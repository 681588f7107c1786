#!/usr/bin/env bash
# Usage: mscl.sh [random]. MSCL, section 3.2: each filtered pair with its worst of ten beams.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

filter=${1:-$MSCL_METRIC}
"$ROOT/preprocessing/filter.sh" "$filter" "$MSCL_TOP"
"$ROOT/train_scripts/finetuned.sh"
selectors "$MSCL_METRIC"
make_with "$SAMPLES/mscl-$FAMILY-$filter.jsonl" augment "$SAMPLES/$filter-$MSCL_TOP.jsonl" \
  --strategy mscl --model "$FINETUNED" "${DECODING[@]}" --beam 10 --metric "$MSCL_METRIC" \
  --authors-filters "${SCORERS[@]}" "${RUNNING[@]}"
