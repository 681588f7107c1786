#!/usr/bin/env bash
# Installs spaCy's English pipeline for the given Python: from its makers' releases, or else,
# where those cannot be reached, from conda-forge.
set -euo pipefail

python=$1
has_model() { "$python" -c 'import importlib.util as u; exit(not u.find_spec("en_core_web_sm"))'; }

has_model && exit 0
"$python" -m spacy download en_core_web_sm >/dev/null 2>&1 && exit 0

conda=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "error: spaCy's English pipeline could not be downloaded. To see why, run:" >&2
  echo "  $python -m spacy download en_core_web_sm" >&2
  exit 1
}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
"$conda" create --yes --quiet --no-deps --prefix "$scratch/env" \
  --override-channels --channel conda-forge 'spacy-model-en_core_web_sm=3.8' >/dev/null
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
find "$scratch/env" -type d -name 'en_core_web_sm*' -prune -exec cp -RL {} "$packages" \;
has_model
