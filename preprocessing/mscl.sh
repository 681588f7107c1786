#!/usr/bin/env bash
# MSCL, section 3: the 10,000 most factual pairs by SummaC, each with its worst of ten beams.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/settings.sh"

filtered=${output%.jsonl}.filtered.jsonl
metric=${METRIC:-summac_conv}
fairseq-factuality filter "$input" --metric "$metric" --top "${TOP:-10000}" -o "$filtered"
# shellcheck disable=SC2034 # `augment` reads it
input=$filtered
augment --strategy mscl --model "${MSCL_SUMMARIZER:-google/pegasus-xsum}" --beam 10 --metric "$metric"
