# PYTHON may be 3.10, 3.11 or 3.12.
PYTHON ?= python3
DATA ?= demo
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready
# Or every program that the tests start would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test

setup: $(READY)

# pip 24.1 and later refuse the metadata of the OmegaConf that fairseq pins.
# Most installed modules are never imported, so each is compiled when it first is.
$(READY): pyproject.toml setup.py constraints.txt
	$(PYTHON) -c 'import sys; assert (3, 10) <= sys.version_info[:2] <= (3, 12), \
		"this needs Python 3.10 to 3.12: run make with PYTHON=python3.12"'
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet "pip==24.0"
	"$(BIN)/python" -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	scripts/install_spacy_model.sh "$(BIN)/python"
	touch $@

demo: setup
	PATH="$(BIN):$$PATH" demo/run.sh "$(DATA)"

test: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/shellcheck" --external-sources */*.sh scripts/papers/*.sh .ci/run
	PATH="$(BIN):$$PATH" OMP_NUM_THREADS=1 "$(BIN)/pytest" -n 2 --dist worksteal $(PYTEST_FLAGS)
