#!/usr/bin/env bash
# FactCC's corruptions, as in CLIFF's section 6.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

mine fcsample --noise 0.05
