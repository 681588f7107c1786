#!/usr/bin/env bash
# MSCL, table 3: how many pairs to keep.
export DATASET=xsum FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

finetuned PEGASUS
size=0
for top in $MSCL_TOPS; do filtered "Size $((++size))" "$MSCL_METRIC" "$top"; done
compare_rows "$TABLES/mscl_table3.json" "${METRICS:-rouge,summac_conv,factcc,cloze,dae,anli}"
tabulate mscl_table3 "MSCL, table 3: the best ${MSCL_TOPS// /, } pairs by $MSCL_METRIC" \
  "xsum=$TABLES/mscl_table3.json"
