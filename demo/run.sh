#!/usr/bin/env bash
# Fine-tunes a summarizer with CLIFF on DATA/{train,valid,test}.jsonl, then decodes and scores.
# Usage: run.sh DATA. Set MODEL, EPOCHS or OUT in the environment to change them.
set -euo pipefail

data=$1
model=${MODEL:-facebook/bart-base}
epochs=${EPOCHS:-5}
out=${OUT:-runs/demo-$(date +%Y%m%d-%H%M%S)}

step() { printf '\n$ %s\n' "$*" >&2; "$@"; }

if python -c 'import sys, torch; sys.exit(not torch.cuda.is_available())'; then
  precision=(--fp16)
else
  precision=(--cpu)
fi

for split in train valid test; do
  step fairseq-factuality import-data "$data/$split.jsonl" -o "$out/$split.jsonl"
done
for split in train valid; do
  step fairseq-factuality augment "$out/$split.jsonl" --strategy swapent -o "$out/$split.aug.jsonl"
done
model_flags=$(step fairseq-factuality import-model "$model" -o "$out/model")
eval "model_flags=($model_flags)"  # printed with shell quoting
step fairseq-factuality binarize --model "$out/model" -o "$out/data-bin" \
  --train "$out/train.aug.jsonl" --valid "$out/valid.aug.jsonl" --test "$out/test.jsonl"

step fairseq-train "$out/data-bin" --user-dir fairseq_factuality "${model_flags[@]}" \
  --criterion contrastive_ce --label-smoothing 0.1 --dropout 0.1 --attention-dropout 0.1 \
  --optimizer adam --lr 5e-5 --lr-scheduler inverse_sqrt --warmup-updates 10 --clip-norm 0.1 \
  --weight-decay 0.01 --max-tokens 1024 --batch-size 4 --max-epoch "$epochs" "${precision[@]}" \
  --save-dir "$out/checkpoints" --no-epoch-checkpoints --no-save-optimizer-state \
  --log-format simple |
  tee "$out/train.log" | grep --line-buffered -E '\| (train|train_inner|valid) \|' | cut -d'|' -f3-

step fairseq-factuality summarize "$out/test.jsonl" --model "$out/checkpoints/checkpoint_best.pt" \
  "${precision[@]}" -o "$out/summaries.jsonl"
step head -n 4 "$out/summaries.jsonl"
step fairseq-factuality score "$out/summaries.jsonl" --data "$out/test.jsonl" --metrics rouge,entity
printf '\nEverything is in %s\n' "$out"
