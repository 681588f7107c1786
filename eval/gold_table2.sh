#!/usr/bin/env bash
# GOLD-FACTUAL, table 2: how λ = 5 changes 20 summaries. The first run exports its blank sheet.
export DATASET=xsum FAMILY=bart
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

gold_test
finetuned Original
gold_factual 5
study gold --design changes --articles 20
tabulate gold_table2 "GOLD-FACTUAL, table 2: kinds of change, %" ${JUDGED[@]+"${JUDGED[@]}"} \
  --missing "not judged"
