#!/usr/bin/env bash
# MSCL, table 6: the filter alone, and the contrast alone on as many random pairs.
export DATASET=xsum FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

finetuned PEGASUS
filtered "Data filtering" "$MSCL_METRIC" "$MSCL_TOP"
mscl "Contrastive learning" random
mscl MSCL "$MSCL_METRIC"
compare_rows "$TABLES/mscl_table6.json" "$MSCL_METRICS"
tabulate mscl_table6 "MSCL, table 6: ablations" "xsum=$TABLES/mscl_table6.json"
