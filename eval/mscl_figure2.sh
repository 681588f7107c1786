#!/usr/bin/env bash
# MSCL, figure 2: what each metric's filter selects.
export DATASET=xsum FAMILY=pegasus
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

scored=() name=$TABLES/mscl_figure2
for metric in $MSCL_FILTERS; do
  "$ROOT/preprocessing/score.sh" "$metric"
  scored+=("$metric=$SAMPLES/scored-$metric.jsonl")
done
read -ra sizes <<<"$MSCL_CURVE"
step "$name.md" -o "$name.png" --capture -- fairseq-factuality filter-curves "${scored[@]}" \
  --top "${sizes[@]}" --plot "$name.png"
is_dry || { cat "$name.md" && echo "$name.png"; }
