PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench stress

demo: .venv/installed
	$(BIN)/synth demo demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

bench: .venv/installed-bench .venv-dedupe/installed
	$(BIN)/python -m benchmarks.run $(AREAS)

stress: .venv/installed-dev
	$(BIN)/python -m benchmarks.stress

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed

.venv/installed-bench: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[bench]'
	touch $@

# bib-dedupe needs an older pandas than evisynth does.
.venv-dedupe/installed:
	$(PYTHON) -m venv .venv-dedupe
	.venv-dedupe/bin/python -m pip install --quiet --disable-pip-version-check 'bib-dedupe==0.11.*' 'pandas<3'
	touch $@
