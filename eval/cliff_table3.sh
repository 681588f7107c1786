#!/usr/bin/env bash
# CLIFF, table 3: BART. FASUM may name that system's released CNN/DM outputs.
export FAMILY=bart
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

rows() {
  cliff_comparison
  if [[ $DATASET == xsum ]]; then
    "$ROOT/train_scripts/subset.sh"
    system SubsetFT subset
  else
    released FASum fasum "${FASUM:-}"
  fi
  compare_rows "$PART" "$CLIFF_METRICS" --alpha 0.005
}

for_each DATASET "$DATASETS" rows
tabulate cliff_table3 "CLIFF, table 3: BART" "${PARTS[@]}" --missing "no outputs given"
