#!/usr/bin/env bash
# MSCL, table 7: the human study. The first run exports its blank sheet.
export DATASET=xsum FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

mscl_comparison
study mscl --design yesno --articles 100
tabulate mscl_table7 "MSCL, table 7: summaries judged factual, %" ${JUDGED[@]+"${JUDGED[@]}"} \
  --missing "not judged"
