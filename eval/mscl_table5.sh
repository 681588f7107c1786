#!/usr/bin/env bash
# MSCL, table 5. FACTPEGASUS may name that system's released outputs or checkpoint.
export DATASET=xsum FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

mscl_comparison
compare_rows "$TABLES/mscl_table5.json" "$MSCL_METRICS"
tabulate mscl_table5 "MSCL, table 5" "xsum=$TABLES/mscl_table5.json" --missing "no outputs given"
