#!/usr/bin/env bash
# CLIFF, table 9: the samples that each strategy yields.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

counts=()
count() {
  for strategy in backtranslation fcsample swapent maskent maskrel regenent regenrel syslowcon; do
    "$ROOT/preprocessing/$strategy.sh"
    capture "$SAMPLES/$strategy.stats.json" stats "$SAMPLES/$strategy.jsonl" --json
    counts+=("$DATASET/$strategy=$SAMPLES/$strategy.stats.json")
  done
}

for_each DATASET "$DATASETS" count
tabulate cliff_table9 "CLIFF, table 9: samples" "${counts[@]}"
