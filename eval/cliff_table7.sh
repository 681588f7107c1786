#!/usr/bin/env bash
# CLIFF, table 7: how a summary is represented, on XSum.
export DATASET=xsum
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

rows() {
  for strategy in swapent maskrel syslowcon; do
    cliff "$strategy"
    cliff "$strategy" no-mlp --no-projection
    for pooling in last entity; do
      cliff "$strategy" "$pooling" --contrastive-pooling "$pooling"
      cliff "$strategy" "$pooling-no-mlp" --contrastive-pooling "$pooling" --no-projection
    done
  done
  compare_rows "$PART" "$CLIFF_METRICS" --alpha 0.005
}

for_each FAMILY "$FAMILIES" rows
tabulate cliff_table7 "CLIFF, table 7: pooling and the MLP, on XSum" "${PARTS[@]}"
