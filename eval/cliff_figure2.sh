#!/usr/bin/env bash
# CLIFF, figure 2: the share of labelled summaries with each kind of error.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

"$ROOT/preprocessing/annotations.sh"
capture "$TABLES/cliff_figure2.json" stats "$RUNS/labels/cliff.jsonl" --json
tabulate cliff_figure2 "CLIFF, figure 2: summaries with an error, %" \
  "all=$TABLES/cliff_figure2.json" --plot "$TABLES/cliff_figure2.png"
