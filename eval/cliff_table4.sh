#!/usr/bin/env bash
# CLIFF, table 4: PEGASUS, on 5,000 test articles for CNN/DM.
export FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

rows() {
  if [[ $DATASET == cnndm && -n ${PEGASUS_CNNDM_TEST:-} ]]; then
    sample_test test-sample --sample "$PEGASUS_CNNDM_TEST"
  fi
  cliff_comparison
  compare_rows "$PART" "$CLIFF_METRICS" --alpha 0.005
}

for_each DATASET "$DATASETS" rows
tabulate cliff_table4 "CLIFF, table 4: PEGASUS" "${PARTS[@]}"
