#!/usr/bin/env bash
# GOLD-FACTUAL, table 1: the sweep of λ, with the original model and the references.
export DATASET=xsum FAMILY=bart
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

gold_test
finetuned Original
for penalty in $GOLD_PENALTIES; do gold_factual "$penalty"; done
compare_rows "$TABLES/gold_table1.json" "${METRICS:-rouge,summac_conv}" --with-references \
  --threshold-from "$RUNS/labels/gold.jsonl"
tabulate gold_table1 "GOLD-FACTUAL, table 1" "xsum=$TABLES/gold_table1.json"
