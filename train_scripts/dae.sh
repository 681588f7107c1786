#!/usr/bin/env bash
# Fits a DAE to published labels, unless DAE_MODEL names the authors' folder.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

if [[ -n ${DAE_MODEL:-} ]]; then exit 0; fi
"$ROOT/preprocessing/annotations.sh"
make_with "$DAE" fit-metric dae "$RUNS/labels/dae.jsonl" --model "$DAE_ENCODER" "${DAE_SCHEDULE[@]}"
