# The papers' settings. Each script here is run as: [DATASET=cnndm] SCRIPT IN.jsonl OUT.jsonl [FLAGS]
# shellcheck shell=bash disable=SC2034
set -euo pipefail

case ${DATASET:-xsum} in
  xsum)
    SUMMARIZER=${SUMMARIZER:-facebook/bart-large-xsum}
    DECODING=(--beam 6 --min-len 10 --max-len-b 60 --lenpen 1 --no-repeat-ngram-size 3)
    ;;
  cnndm)
    SUMMARIZER=${SUMMARIZER:-facebook/bart-large-cnn}
    DECODING=(--beam 4 --min-len 55 --max-len-b 140 --lenpen 2 --no-repeat-ngram-size 3)
    ;;
  *)
    echo "error: DATASET is $DATASET. Set it to xsum or cnndm." >&2
    exit 1
    ;;
esac
INFILLER=${INFILLER:-facebook/bart-large}
TRANSLATORS=${TRANSLATORS:-facebook/wmt19-en-de,facebook/wmt19-de-en}
PARSER=${PARSER:-stanza}

input=${1:?name the records to read}
output=${2:?name the records to write}
extra=("${@:3}")

augment() {
  fairseq-factuality augment "$input" -o "$output" --authors-filters "$@" ${extra[@]+"${extra[@]}"}
}
