#!/usr/bin/env bash
# The human labels, as records: the files that docs/papers.md names, in the folder ANNOTATIONS.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

: "${ANNOTATIONS:=$PWD/annotations}"
cliff=$ANNOTATIONS/CLIFF_error_types.csv
others=("$ANNOTATIONS"/{Goyal21_error_types.csv,entfa_train.json,entfa_test.json})
if [[ $SCALE == smoke ]]; then cliff=$ANNOTATIONS/first.csv others=("$ANNOTATIONS/second.csv"); fi
for file in "$cliff" "${others[@]}"; do
  is_dry || [[ -f $file ]] || fail "$file is missing. Download it, or set ANNOTATIONS to its folder."
done

make_with "$RUNS/labels/cliff.jsonl" import-data "$cliff"
for dataset in xsum cnndm; do
  make_with "$RUNS/labels/cliff.$dataset.jsonl" import-data "$cliff" --corpus "$dataset"
  make_with "$RUNS/labels/cliff.$dataset.bart.jsonl" import-data "$cliff" --corpus "$dataset" --system bart
done
make_with "$RUNS/labels/dae.jsonl" import-data "${others[@]}"
make_with "$RUNS/labels/gold.jsonl" import-data "$cliff" "${others[@]}" --corpus xsum --system bart
