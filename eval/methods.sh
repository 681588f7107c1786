#!/usr/bin/env bash
# Every paper's method from one fine-tuned checkpoint, on XSum, with the cheap metrics.
export DATASET=xsum FAMILY=bart SCALE=${SCALE:-small}
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

gold_test
cross_entropy
entailrank "$MSCL_METRIC"
cliff swapent
# It needs paraphrases, and a random translator writes none.
if [[ $SCALE != smoke ]]; then cliff swapent no-second-view --no-second-view; fi
cliff syslowcon
unlikelihood syslowcon
mscl MSCL "$MSCL_METRIC"
gold_factual 2
gold_factual 5
compare_rows "$TABLES/methods.json" "${METRICS:-rouge,entity,nli}"
tabulate methods "The papers' methods side by side" "xsum=$TABLES/methods.json"
