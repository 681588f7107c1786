#!/usr/bin/env bash
# CLIFF, section 5.3.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/settings.sh"

augment --strategy regenrel --model "$SUMMARIZER" "${DECODING[@]}" --samples 3 --top-p 0.7 \
  --parser "$PARSER"
