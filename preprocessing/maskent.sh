#!/usr/bin/env bash
# CLIFF, section 5.2.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

if [[ $INFILLER == "$MINER" ]]; then FAMILY=bart "$ROOT/train_scripts/finetuned.sh"; fi
mine maskent --model "$INFILLER" --samples 3
