#!/usr/bin/env bash
# CLIFF, section 5.2.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/settings.sh"

augment --strategy maskrel --model "$INFILLER" --samples 3 --parser "$PARSER"
