#!/usr/bin/env bash
# CLIFF, table 6 and figures 4, 5 and 8: the human study. The first run exports its blank sheets.
export FAMILY=bart
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../scripts/papers/rows.sh"

rows() {
  cross_entropy
  entailrank factcc
  unlikelihood maskent
  cliff batch
  cliff syslowcon
  study "cliff-$DATASET" --design pairwise --articles 100
}

for_each DATASET "$DATASETS" rows
given=(${JUDGED[@]+"${JUDGED[@]}"} --missing "not judged")
tabulate cliff_table6 "CLIFF, table 6: judgments against CrsEntropy, %" "${given[@]}"
tabulate cliff_figure4 "CLIFF, figure 4: summaries with errors, %" "${given[@]}" \
  --plot "$TABLES/cliff_figure4.png"
tabulate cliff_figure5 "CLIFF, figure 5: how errors are corrected, %" "${given[@]}" \
  --plot "$TABLES/cliff_figure5.png"
tabulate cliff_figure8 "CLIFF, figure 8: summaries with world knowledge, %" "${given[@]}" \
  --plot "$TABLES/cliff_figure8.png"
