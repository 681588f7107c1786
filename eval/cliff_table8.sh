#!/usr/bin/env bash
# CLIFF, table 8: the sizes of the splits.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

counts=()
count() {
  "$ROOT/preprocessing/data.sh"
  for split in train valid test; do
    capture "$DATA/$split.stats.json" stats "$DATA/$split.jsonl" --json
    counts+=("$DATASET/$split=$DATA/$split.stats.json")
  done
}

for_each DATASET "$DATASETS" count
tabulate cliff_table8 "CLIFF, table 8: articles, less those with an empty text" "${counts[@]}"
