#!/usr/bin/env bash
# CLIFF, section 5.1.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

mine swapent
