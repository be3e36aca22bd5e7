PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: run test check wheel-check benchmark-peers

run: .venv/.run
	$(BIN)/trepan-dashboard $(ARGS)

test: .venv/.dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/.dev
	$(BIN)/python .ci/check_wheel.py

# Their own requirements would replace our versions of torch and scikit-learn, and wittgenstein brings a
# package named tests.
benchmark-peers: .venv/.dev
	$(INSTALL) --no-deps trustee==1.2.0 pycontree==1.0.8 hierarchicalsoftmax==1.4.4
	$(INSTALL) --no-deps dice-ml==0.12 anchor-exp==0.0.2.0 lime==0.2.0.1 sliceline==0.3.0
	$(INSTALL) anytree attrs matplotlib prettytable rich torchmetrics typer jsonschema raiutils
	$(INSTALL) --no-deps --upgrade --target .venv/ripper wittgenstein==0.3.5

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/.run
