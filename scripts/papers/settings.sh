# Every setting of the papers' scripts. Set a name in the environment to overrule its default.
# shellcheck shell=bash disable=SC2034

: "${SCALE:=paper}" "${DATASET:=xsum}" "${FAMILY:=bart}" "${SEED:=1}"
: "${DATASETS:=xsum cnndm}" "${FAMILIES:=bart pegasus}"
: "${RUNS:=$PWD/runs/$SCALE}"
if [[ $SCALE == small ]]; then FAMILY=bart; fi # bart-base stands in for both

case $DATASET in
  xsum)
    CORPUS=${XSUM:-hf:EdinburghNLP/xsum} NEGATIVES=5
    BART_DECODING=(--beam 6 --min-len 10 --max-len-b 60 --lenpen 1 --no-repeat-ngram-size 3)
    BART_SCHEDULE=(--total-num-update 15000 --update-freq 32) # 16 on each of two GPUs
    PEGASUS_SCHEDULE=(--lr 1e-4 --total-num-update 30000 --max-target-positions 64)
    PEGASUS_UPDATES=30000 PEGASUS_DECODING=(--beam 8 --max-len-b 62 --lenpen 0.8)
    bart=facebook/bart-large-xsum pegasus=google/pegasus-xsum
    ;;
  cnndm)
    CORPUS=${CNNDM:-hf:abisee/cnn_dailymail:3.0.0} NEGATIVES=4
    BART_DECODING=(--beam 4 --min-len 55 --max-len-b 140 --lenpen 2 --no-repeat-ngram-size 3)
    BART_SCHEDULE=(--total-num-update 20000 --update-freq 64)
    PEGASUS_SCHEDULE=(--lr 1e-3 --total-num-update 210000 --max-target-positions 128)
    PEGASUS_UPDATES=210000 PEGASUS_DECODING=(--beam 8 --max-len-b 126 --lenpen 0.8)
    bart=facebook/bart-large-cnn pegasus=google/pegasus-cnn_dailymail
    ;;
  *) fail "DATASET is $DATASET. Set it to xsum or cnndm." ;;
esac

# The last checkpoint is the one decoded, so nothing is validated.
TRAINING=(--label-smoothing 0.1 --weight-decay 0.01 --dropout 0.1 --attention-dropout 0.1
  --lr-scheduler polynomial_decay --seed "$SEED" --valid-subset train --disable-validation
  --no-epoch-checkpoints --log-format simple)
case $FAMILY in
  bart)
    ARCH=(--arch factual_bart_large) DECODING=("${BART_DECODING[@]}")
    TRAINING+=(--optimizer adam --lr 3e-5 --warmup-updates 500 --clip-norm 0.1 --max-tokens 1024
      "${BART_SCHEDULE[@]}")
    DURATION=(--max-epoch 5) pretrained=facebook/bart-large
    ;;
  pegasus)
    ARCH=(--arch factual_pegasus_large) DECODING=("${PEGASUS_DECODING[@]}")
    TRAINING+=(--optimizer adafactor --clip-norm 1 --activation-dropout 0.1 --batch-size 4
      --update-freq 2 "${PEGASUS_SCHEDULE[@]}")
    DURATION=(--max-update "$PEGASUS_UPDATES") pretrained=google/pegasus-large
    ;;
  *) fail "FAMILY is $FAMILY. Set it to bart or pegasus." ;;
esac

# Neither MSCL nor GOLD-FACTUAL gives its optimizer. The rate is GOLD's.
MSCL_DURATION=(--max-epoch 3)
GOLD_SCHEDULE=(--max-epoch 6 --lr 2e-5 --warmup-updates 0 --update-freq 8)
CLIFF_FLAGS=(--article-weight equal --no-second-view) MSCL_FLAGS=(--article-weight equal --mscl-cap inf)
DAE_SCHEDULE=(--epochs 3 --lr 2e-5)
PRECISION=(--fp16) METRIC_MODELS=()

case $SCALE in
  paper)
    : "${MSCL_TOPS:=10000 20000 30000 40000 50000}" "${PEGASUS_CNNDM_TEST:=5000}" "${GOLD_TEST:=1000}"
    : "${MSCL_CURVE:=$(seq -s ' ' 10000 10000 100000)}" "${PARSER:=stanza}"
    ;;
  small)
    ARCH=(--arch factual_bart_base)
    : "${ARTICLES:=3000}" "${TEST_ARTICLES:=500}" "${MSCL_TOPS:=500 1000 1500 2000 2500}"
    : "${INFILLER:=facebook/bart-base}" "${MSCL_METRIC:=nli}" "${BATCH_ARTICLES:=4}"
    # On CNN/DM it is no better than chance.
    if [[ $DATASET == xsum ]]; then : "${SELECTING_NLI:=cross-encoder/nli-MiniLM2-L6-H768}"; fi
    # Every method gets the updates of one epoch, however many pairs it keeps.
    few=(--batch-size "${SUBSET_BATCH_ARTICLES:-$BATCH_ARTICLES}")
    updates=$((ARTICLES / BATCH_ARTICLES)) pretrained=facebook/bart-base
    TRAINING+=(--warmup-updates 10 --max-tokens "$((1024 * BATCH_ARTICLES))" --batch-size "$BATCH_ARTICLES"
      --update-freq 1 --required-batch-size-multiple 1 --attention-dropout 0 --total-num-update "$((updates + 1))")
    DURATION=(--max-update "$updates") MSCL_DURATION=("${DURATION[@]}" "${few[@]}")
    FINETUNING=("${DURATION[@]}" --lr 1e-4)
    GOLD_SCHEDULE=("${DURATION[@]}" "${few[@]}" --lr 2e-5 --warmup-updates 0)
    BART_DECODING+=(--beam 4) DECODING=("${BART_DECODING[@]}")
    ;;
  smoke)
    TINY=$RUNS/tiny CORPUS=$ROOT/demo
    : "${ANNOTATIONS:=$ROOT/demo/annotations}" "${WORDNET:=none}"
    : "${MSCL_TOPS:=12 16 20 24 28}" "${MSCL_ALPHAS:=0.7 0.9}"
    : "${TRANSLATORS:=$TINY/bart}" "${DAE_ENCODER:=$TINY/classifier}"
    ARCH+=(--encoder-embed-dim 32 --encoder-ffn-embed-dim 48 --encoder-layers 2 --decoder-layers 2
      --encoder-attention-heads 2 --decoder-attention-heads 4)
    TRAINING+=(--optimizer adam --lr 1e-3 --warmup-updates 0 --batch-size 12 --update-freq 1
      --max-tokens 4096 --num-workers 0 --required-batch-size-multiple 1)
    DURATION=(--max-epoch 1) MSCL_DURATION=(--max-epoch 1) GOLD_SCHEDULE=(--max-epoch 1)
    DAE_SCHEDULE=(--epochs 6 --lr 1e-3) # so that it passes some references and not others
    FINETUNING=(--max-epoch 80 --save-interval 80 --lr 1e-2 --dropout 0 --attention-dropout 0)
    BART_DECODING=(--beam 3 --max-len-b 50) DECODING=("${BART_DECODING[@]}") pretrained=$TINY/$FAMILY
    METRIC_MODELS=({factcc.classifier,{anli,nli,q2,summac_conv}.nli,questeval.similarity}"=$TINY/classifier"
      {{feqa,q2,quals,questeval}.questions,quals.scorer,questeval.{answerer,weighter}}"=$TINY/writer"
      {feqa,q2}".reader=$TINY/reader" "cloze.filler=$TINY/filler" "summac_conv.weights=$TINY/conv.bin")
    ;;
  *) fail "SCALE is $SCALE. Set it to paper, small or smoke." ;;
esac

WORK=$RUNS/$DATASET
DATA=$WORK/data SAMPLES=$WORK/samples SYSTEMS=$WORK/$FAMILY TABLES=$RUNS/tables
if [[ $SCALE != paper ]]; then
  # Few references have a paraphrase at these sizes, so CLIFF keeps our second dropout view.
  CLIFF_FLAGS=(--article-weight equal)
  bart=$WORK/bart/finetuned/checkpoint_last.pt pegasus=$WORK/pegasus/finetuned/checkpoint_last.pt
fi
if [[ $FAMILY == bart ]]; then PRETRAINED=${PRETRAINED_BART:-$pretrained}; else PRETRAINED=${PRETRAINED_PEGASUS:-$pretrained}; fi
MINER=${FINETUNED_BART:-$bart} # CLIFF mines with BART, for PEGASUS too
if [[ $FAMILY == bart ]]; then FINETUNED=$MINER; else FINETUNED=${FINETUNED_PEGASUS:-$pegasus}; fi
if [[ $SCALE == smoke ]]; then INFILLER=$MINER; fi

: "${INFILLER:=facebook/bart-large}" "${TRANSLATORS:=facebook/wmt19-en-de,facebook/wmt19-de-en}"
: "${TRANSLATOR_BEAMS:=5}" "${PARSER:=spacy}" "${DAE_ENCODER:=google/electra-base-discriminator}"
: "${MSCL_METRIC:=summac_conv}" "${MSCL_ALPHAS:=0.5 0.7 0.9 0.99}" "${MSCL_CURVE:=$MSCL_TOPS}"
: "${GOLD_PENALTIES:=0.1 0.5 1 2 5}" "${GOLD_TEST:=${TEST_ARTICLES:-4}}"
MSCL_TOP=${MSCL_TOPS%% *}
if ((GPUS == 0)); then PRECISION=(--cpu ${CPU_BF16:+--bf16}); fi
RUNNING=("${PRECISION[@]}" ${SOURCE_TOKENS:+--max-source-positions "$SOURCE_TOKENS"}) # for a summarizer
MINING=(--authors-filters --seed "$SEED" "${RUNNING[@]}")

# The scorers that are not on the hub.
DAE=${DAE_MODEL:-$RUNS/dae} QUESTEVAL=questeval
METRIC_MODELS+=("dae.arcs=$DAE")
if [[ -n ${QUESTEVAL_MODELS:-} ]]; then
  QUESTEVAL=questeval_first
  for role in questions answerer weighter; do
    METRIC_MODELS+=("questeval_first.$role=$QUESTEVAL_MODELS/$role")
  done
fi
CLIFF_METRICS=${METRICS:-$QUESTEVAL,factcc,rouge}
MSCL_METRICS=${METRICS:-rouge,summac_conv,factcc,cloze,dae,anli,feqa,q2,quals}
MSCL_FILTERS=${MSCL_FILTERS:-quals feqa q2 cloze dae anli factcc summac_conv}
