#!/usr/bin/env bash
# CLIFF, section 5.4.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/settings.sh"

augment --strategy syslowcon --model "$SUMMARIZER" "${DECODING[@]}" --threshold 0.21
