#!/usr/bin/env bash
# FactCC's corruptions, as in CLIFF's section 6.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/settings.sh"

augment --strategy fcsample --noise 0.05
