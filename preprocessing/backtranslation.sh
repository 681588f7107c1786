#!/usr/bin/env bash
# CLIFF's positives: one round trip through German.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

mine backtranslation --translation-model "$TRANSLATORS" --candidates 5
