#!/usr/bin/env bash
# CLIFF, table 2: how the metrics correlate with the errors that its authors labelled.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

correlate() {
  "$ROOT/preprocessing/annotations.sh"
  "$ROOT/preprocessing/data.sh"
  local labels=$DATA/cliff-labels.jsonl whole=$DATA/${TEST_ARTICLES:+whole/}test.jsonl
  make_with "$labels" select "$RUNS/labels/cliff.$DATASET.jsonl" --references-from "$whole"
  scorers "$CLIFF_METRICS"
  capture "$PART" meta-eval "$labels" --tune-on "$labels" --metrics "$CLIFF_METRICS" --json \
    "${SCORERS[@]}"
}

for_each DATASET "$DATASETS" correlate
tabulate cliff_table2 "CLIFF, table 2: metrics against the rate and the count of errors" "${PARTS[@]}"
