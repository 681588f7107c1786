#!/usr/bin/env bash
# The three splits of $DATASET as records, from the hub or from the folder in XSUM or CNNDM.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

files_of() { # SPLIT, under any of its usual names
  local name
  for name in "$@"; do
    if [[ $CORPUS == hf:* ]]; then FILES=("$CORPUS:$name") && return; fi
    if [[ -f $CORPUS/$name.jsonl ]]; then FILES=("$CORPUS/$name.jsonl") && return; fi
    if [[ -f $CORPUS/$name.source ]]; then FILES=("$CORPUS/$name".{source,target}) && return; fi
  done
  fail "$CORPUS has neither $1.jsonl nor $1.source. Set XSUM or CNNDM to a folder that does."
}

split() { # NAME, the most records to keep, and its names in the corpus
  files_of "${@:3}"
  if [[ -n $2 ]]; then
    make_with "$DATA/whole/$1.jsonl" import-data "${FILES[@]}" --skip-empty
    make_with "$DATA/$1.jsonl" select "$DATA/whole/$1.jsonl" --sample "$2"
  else
    make_with "$DATA/$1.jsonl" import-data "${FILES[@]}" --skip-empty
  fi
}

split train "${ARTICLES:-}" train
split valid "${TEST_ARTICLES:-}" validation valid val
split test "${TEST_ARTICLES:-}" test
