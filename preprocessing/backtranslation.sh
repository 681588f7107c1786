#!/usr/bin/env bash
# CLIFF's positives: one round trip through German, for every reference or the first PARAPHRASED.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

translating=(--translation-model "$TRANSLATORS" --candidates "$TRANSLATOR_BEAMS")
if [[ -z ${PARAPHRASED:-} ]]; then
  mine backtranslation "${translating[@]}"
  exit 0
fi

"$ROOT/preprocessing/data.sh"
step "$DATA/first.jsonl" --capture -- head -n "$PARAPHRASED" "$DATA/train.jsonl"
step "$DATA/rest.jsonl" --capture -- tail -n "+$((PARAPHRASED + 1))" "$DATA/train.jsonl"
make_with "$SAMPLES/paraphrased.jsonl" augment "$DATA/first.jsonl" "${MINING[@]}" \
  --strategy backtranslation "${translating[@]}"
make_with "$SAMPLES/backtranslation.jsonl" merge "$SAMPLES/paraphrased.jsonl" "$DATA/rest.jsonl" \
  --data "$DATA/train.jsonl"
