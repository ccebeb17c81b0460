PYTHON ?= python3
BIN := .venv/bin
# On Linux, PyPI's torch brings several GB of CUDA. `make run CPU=1` takes PyTorch's own CPU build.
CPU_TORCH := $(if $(CPU),--extra-index-url https://download.pytorch.org/whl/cpu)

.PHONY: run test lint soak install-test

run: .venv/installed
	$(BIN)/streamlit run app.py

test: .venv/installed
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# A wheel and a git install, each in a new environment.
install-test: .venv/installed
	$(BIN)/pytest -m install

# Checks that take minutes: many seeds, kills at random moments, large files.
soak: .venv/installed
	$(BIN)/pytest -m soak --timeout 3600

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(CPU_TORCH) -r requirements.txt -e '.[dev]'
	touch $@
