PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: run test test-slow lint docs pins verify golden bench bench-wide

# The checkout's .env, unless the caller names another.
run verify golden: export WEBSTACK_ENV_FILE := $(or $(WEBSTACK_ENV_FILE),$(shell test -f .env && echo .env))

run: .venv/browser.installed
	@$(BIN)/webstack serve

test: .venv/dev.installed
	@scripts/install-programs
	$(BIN)/pytest -n 3 --dist loadfile

test-slow: .venv/dev.installed
	@scripts/install-programs
	$(BIN)/pytest -m slow

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --config-file integrations/hermes/pyproject.toml
	$(BIN)/lint-imports

# Rewrites the tables in docs/ that come from the code.
docs: .venv/dev.installed
	$(BIN)/python -m scripts.docs_tables

verify golden: .venv/dev.installed
	@$(BIN)/python -m $@ $(ARGS)

bench: .venv/dev.installed
	$(BIN)/python -m bench.speed $(if $(DATA),--data $(DATA)) $(ARGS)

bench-wide: .venv/dev.installed
	@scripts/install-programs
	$(BIN)/python -m bench.wide $(ARGS)

# bench-data fills the folder; bench-quality, bench-gate, bench-passages and others read it.
bench-%: .venv/dev.installed
	$(BIN)/python -m bench.$* $(or $(DATA),$(error Name the data: make $@ DATA=FOLDER)) $(ARGS)

# Needs uv. Add UPGRADE=--upgrade to move to the newest versions.
pins:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate $(UPGRADE) -o constraints.txt

.PRECIOUS: .venv/%.installed
# One extra of pyproject.toml, at the pinned versions.
.venv/%.installed: pyproject.toml constraints.txt
	@$(if $(wildcard $(BIN)/pip),$(BIN)/python,$(PYTHON)) scripts/check_python.py $(if $(FROM_SOURCE),--from-source)
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@# pip compiles no editable package, and with PYTHONDONTWRITEBYTECODE each start would.
	@$(BIN)/python -m compileall -q common router tier*/
	@touch $@

include mesh/mesh.mk
