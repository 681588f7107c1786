# The systems that several tables share. Each function trains one if need be, and adds its row.
# shellcheck shell=bash source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cross_entropy() {
  "$ROOT/train_scripts/cross_entropy.sh"
  system CrsEntropy cross-entropy
}

finetuned() { # ROW
  "$ROOT/train_scripts/finetuned.sh"
  system "$1" finetuned "$FINETUNED"
}

entailrank() { # METRIC; after cross_entropy
  selectors "$1"
  system EntailRank "entailrank-$1" "$SYSTEMS/cross-entropy/checkpoint_last.pt" --rerank "$1" \
    "${SCORERS[@]}"
}

correction() { # after cross_entropy, whose outputs it corrects
  FAMILY=bart "$ROOT/train_scripts/corrector.sh"
  local DECODING=("${BART_DECODING[@]}" --min-len 1) # a draft may be shorter than BART's minimum
  system Correction correction "$WORK/bart/corrector/checkpoint_last.pt" \
    --correct "${ROWS[0]#*=}" --max-source-positions 512
}

unlikelihood() { # STRATEGY
  "$ROOT/train_scripts/unlikelihood.sh" "$1"
  system "Unlikelihood $1" "unlikelihood-$1"
}

cliff() { # STRATEGY [VARIANT FLAGS…]
  "$ROOT/train_scripts/cliff.sh" "$@"
  system "CLIFF $1${2:+ $2}" "cliff-$1${2:+-$2}"
}

filtered() { # ROW METRIC N
  "$ROOT/train_scripts/filtered.sh" "$2" "$3"
  system "$1" "filtered-$2-$3"
}

mscl() { # ROW METRIC|random
  "$ROOT/train_scripts/mscl.sh" "$2"
  local name=mscl-$2-CHOSEN
  is_dry || name=$(<"$SYSTEMS/mscl-$2.chosen")
  system "$1" "$name"
}

gold_factual() { # λ
  "$ROOT/train_scripts/gold_factual.sh" "$1"
  system "Penalty $1" "gold-$1"
}

# sample_test NAME [FLAGS]: decodes and scores only some of the test set from here on.
sample_test() {
  "$ROOT/preprocessing/data.sh"
  make_with "$DATA/$1.jsonl" select "$DATA/test.jsonl" --seed "$SEED" "${@:2}"
  TEST=$DATA/$1.jsonl
}

# GOLD-FACTUAL trains on summaries of test articles.
gold_test() {
  "$ROOT/preprocessing/annotations.sh"
  sample_test gold-test --exclude "$RUNS/labels/gold.jsonl" --sample "$GOLD_TEST"
}

# The rows that CLIFF's tables 3 and 4 have in common.
cliff_comparison() {
  cross_entropy
  entailrank factcc
  correction
  for strategy in fcsample swapent maskent maskrel regenent regenrel syslowcon; do
    unlikelihood "$strategy"
    cliff "$strategy"
  done
  cliff batch
}

# The rows of MSCL's tables 5 and 7.
mscl_comparison() {
  finetuned PEGASUS
  "$ROOT/train_scripts/masked.sh"
  system DAE masked
  cliff maskent
  released FactPEGASUS factpegasus "${FACTPEGASUS:-}"
  mscl MSCL "$MSCL_METRIC"
}
