#!/usr/bin/env bash
# CLIFF, section 5.4.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

FAMILY=bart "$ROOT/train_scripts/finetuned.sh"
mine syslowcon --model "$MINER" "${BART_DECODING[@]}" --threshold 0.21
