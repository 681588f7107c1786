#!/usr/bin/env bash
# CLIFF, table 5: SysLowCon with each other strategy.
export FAMILY=bart
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

rows() {
  cliff syslowcon
  for strategy in swapent maskent maskrel regenent regenrel; do cliff "syslowcon+$strategy"; done
  compare_rows "$PART" "$CLIFF_METRICS" --alpha 0.005
}

for_each DATASET "$DATASETS" rows
tabulate cliff_table5 "CLIFF, table 5: combined strategies, with BART" "${PARTS[@]}"
