#!/usr/bin/env bash
# CLIFF, section 5.3.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

FAMILY=bart "$ROOT/train_scripts/finetuned.sh"
mine regenrel --model "$MINER" "${BART_DECODING[@]}" --samples 3 --top-p 0.7 --parser "$PARSER" \
  ${WORDNET:+--wordnet "$WORDNET"}
