VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed-$(shell cat .python-version)
# uv finds or downloads the interpreter in .python-version, so any python3 can bootstrap it.
UV ?= $(or $(shell command -v uv),.uv/bin/uv)

.PHONY: demo test test-unit lint schema setup install

demo: setup
	$(BIN)/crossclaim demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-unit: $(INSTALLED)
	$(BIN)/pytest -m "not integration"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: $(INSTALLED)
	$(BIN)/python -c 'from crossclaim.api.graphql.schema import schema; print(schema)' > schema.graphql

setup: $(INSTALLED)
	$(BIN)/crossclaim setup

install: | $(UV)
	$(UV) tool install --python $(shell cat .python-version) --compile-bytecode --reinstall-package crossclaim .

$(INSTALLED): pyproject.toml | $(UV)
	test -f $@ || $(UV) venv --clear $(VENV)
	$(UV) pip install --python $(BIN)/python --compile-bytecode --editable '.[dev]'
	@touch $@

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/python -m pip install --quiet uv
