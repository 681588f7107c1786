#!/usr/bin/env bash
# MSCL, table 2: fine-tuning on what each metric's filter keeps.
export DATASET=xsum FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

finetuned PEGASUS
for metric in $MSCL_FILTERS; do filtered "Filtered by $metric" "$metric" "$MSCL_TOP"; done
compare_rows "$TABLES/mscl_table2.json" "$MSCL_METRICS"
tabulate mscl_table2 "MSCL, table 2: the $MSCL_TOP best pairs by each metric" \
  "xsum=$TABLES/mscl_table2.json"
