# What every script in preprocessing/, train_scripts/ and eval/ starts with.
# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
fail() {
  echo "error: $*" >&2
  exit 1
}

command -v fairseq-factuality >/dev/null || PATH=$ROOT/.venv/bin:$PATH
command -v fairseq-factuality >/dev/null || fail "fairseq-factuality is missing. Run make setup."
export GPUS=${GPUS:-$(python -c 'import torch; print(torch.cuda.device_count())')}
source "$ROOT/scripts/papers/settings.sh"

# Scripts call those that they depend on, so one step is asked for many times in a run.
if [[ -z ${STEPS_SEEN:-} ]]; then
  STEPS_SEEN=$(mktemp)
  export STEPS_SEEN
  trap 'rm -f "$STEPS_SEEN"' EXIT
fi

is_dry() { [[ ${DRY_RUN:-0} != 0 ]]; }

# step OUTPUT [FLAGS] -- COMMAND: runs it on every GPU, unless OUTPUT is up to date.
step() {
  if grep -qxF -- "$*" "$STEPS_SEEN"; then return; fi
  local how=(--gpus "$((GPUS > 0 ? GPUS : 1))")
  if is_dry; then how+=(--dry-run); fi
  fairseq-factuality step "${how[@]}" -o "$@"
  echo "$*" >>"$STEPS_SEEN"
}

# make_with OUTPUT COMMAND…, and capture OUTPUT COMMAND…, for commands of fairseq-factuality.
make_with() { step "$1" -- fairseq-factuality "${@:2}" -o "$1"; }
capture() { step "$1" --capture -- fairseq-factuality "${@:2}"; }

# scorers METRIC,…: gets their models ready, and sets SCORERS to the flags that name them.
scorers() {
  SCORERS=("${PRECISION[@]}")
  if [[ ,$1, == *,dae,* ]]; then "$ROOT/train_scripts/dae.sh"; fi
  for model in "${METRIC_MODELS[@]}"; do
    if [[ ,$1, == *,${model%%.*},* ]]; then SCORERS+=(--metric-model "$model"); fi
  done
}

# selectors METRIC: the same for filtering, mining and reranking, which the table's judge should not do.
selectors() {
  scorers "$1"
  if [[ $1 == nli && -n ${SELECTING_NLI:-} ]]; then SCORERS+=(--metric-model "nli.nli=$SELECTING_NLI"); fi
}

# mine STRATEGY [FLAGS]: writes $SAMPLES/STRATEGY.jsonl, with the authors' filters.
mine() {
  "$ROOT/preprocessing/data.sh"
  make_with "$SAMPLES/$1.jsonl" augment "$DATA/train.jsonl" "${MINING[@]}" --strategy "$@"
}

# prepare RECORDS [pretrained|finetuned] [FLAGS]: sets BIN to their binarized folder, and START
# to the checkpoint to train from. At the smaller scales the default is the fine-tuned one.
prepare() {
  local from=${2:-$([[ $SCALE == paper ]] && echo pretrained || echo finetuned)} model=$PRETRAINED
  if [[ $from == finetuned ]]; then
    "$ROOT/train_scripts/finetuned.sh"
    model=$FINETUNED
  fi
  make_with "$SYSTEMS/start/$from" import-model "$model"
  START=$SYSTEMS/start/$from/model.pt BIN=$SYSTEMS/data-bin/$from-$(basename "$1" .jsonl)${3:-}
  make_with "$BIN" binarize --train "$1" --model "$SYSTEMS/start/$from" "${@:3}"
}

# train NAME fairseq-train…: leaves $SYSTEMS/NAME/checkpoint_last.pt.
train() {
  step "$SYSTEMS/$1" -- "${@:2}" "${RUNNING[@]/#--bf16/--autocast-bf16}" --save-dir "$SYSTEMS/$1"
}

# system ROW NAME [MODEL [FLAGS]]: decodes $TEST, and adds the outputs to ROWS for `compare`.
ROWS=() TEST=$DATA/test.jsonl
system() {
  local outputs
  outputs=$SYSTEMS/$(basename "$TEST" .jsonl)/$2.jsonl
  "$ROOT/preprocessing/data.sh"
  make_with "$outputs" summarize "$TEST" --model "${3:-$SYSTEMS/$2/checkpoint_last.pt}" \
    "${DECODING[@]}" "${RUNNING[@]}" "${@:4}"
  ROWS+=("$1=$outputs")
}

# released ROW NAME FILE_OR_MODEL: someone else's system, if the user has it.
released() {
  if [[ -f $3 && $3 != *.pt ]]; then
    ROWS+=("$1=$3")
  elif [[ -n $3 ]]; then
    system "$@"
  fi
}

# compare_rows FILE METRICS [FLAGS]
compare_rows() {
  scorers "$2"
  capture "$1" compare "${ROWS[@]}" --data "$TEST" --metrics "$2" --json "${SCORERS[@]}" "${@:3}"
}

# study NAME [FLAGS]: exports a blank sheet for ROWS, and adds the results of the filled ones in
# $JUDGMENTS/NAME to JUDGED.
JUDGED=()
study() {
  local sheet=$RUNS/sheets/$1.csv folder=${JUDGMENTS:-$RUNS/judgments}/$1
  make_with "$sheet" export-study "${ROWS[@]}" --data "$TEST" --seed "$SEED" "${@:2}"
  if compgen -G "$folder/*.csv" >/dev/null; then
    capture "$TABLES/$1.json" read-study "$folder"/*.csv --key "${sheet%.csv}.key.json" --json
    JUDGED+=("$DATASET=$TABLES/$1.json")
  else
    echo "give each judge a copy of $sheet, and put the filled ones in $folder" >&2
  fi
}

# for_each VARIABLE VALUES FUNCTION: calls it with the settings for each value. It writes its
# results to $PART, and PARTS lists them all for `tabulate`.
for_each() {
  PARTS=()
  for value in $2; do
    export "$1=$value"
    source "$ROOT/scripts/papers/settings.sh"
    ROWS=() TEST=$DATA/test.jsonl PART=$TABLES/$(basename "$0" .sh).$value.json
    "$3"
    PARTS+=("$value=$PART")
  done
}

# tabulate TABLE CAPTION [RESULTS and FLAGS]: prints it beside the published one, and saves both forms.
tabulate() {
  local size=". Run at $SCALE scale, so the published figures are no like-for-like comparison."
  if [[ $SCALE == paper ]]; then size=.; fi
  local words=(fairseq-factuality tabulate "$ROOT/eval/published/$1.csv" "${@:3}"
    -o "$TABLES/$1.md" --caption "$2$size")
  if is_dry; then step "$TABLES/$1.md" -- "${words[@]}"; else "${words[@]}"; fi
}

if [[ $SCALE == smoke ]]; then
  step "$TINY" -- python "$ROOT/scripts/papers/tiny_models.py" "$TINY"
fi
