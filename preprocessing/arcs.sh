#!/usr/bin/env bash
# Marks the references' words that DAE finds non-factual (Goyal and Durrett 2021).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

scorers dae
mine arcs "${SCORERS[@]}"
