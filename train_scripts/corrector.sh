#!/usr/bin/env bash
# CLIFF's Correction (Cao et al. 2020): a BART that undoes swaps in references.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/common.sh"

mine corruption
make_with "$SAMPLES/corrector.jsonl" corrector-data "$SAMPLES/corruption.jsonl" --seed "$SEED"
prepare "$SAMPLES/corrector.jsonl"
train corrector fairseq-train "$BIN" --user-dir fairseq_factuality --task factual_summarization \
  "${ARCH[@]}" --finetune-from-model "$START" "${TRAINING[@]}" "${DURATION[@]}" \
  --criterion label_smoothed_cross_entropy --max-source-positions 512
