#!/usr/bin/env bash
# CLIFF's positives: one round trip through German.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/settings.sh"

augment --strategy backtranslation --translation-model "$TRANSLATORS" --candidates 5
