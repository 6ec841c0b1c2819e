PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench generate lock

demo: $(READY)  ## Start Alaya and walk one rule through the whole loop
	@$(BIN)/alaya demo

test: $(READY)  ## Run every test, against real NATS and Postgres
	$(BIN)/pytest -q

lint: $(READY)  ## Style, types and import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)  ## Measure recall, import, start-up and memory; DATA is the data sets' folder
	$(BIN)/python -m bench "$(DATA)"

generate: $(READY)  ## Rewrite the files that are made from the operation table and the events
	$(BIN)/python docs/generate.py

lock:  ## Pin dependencies again; needs uv
	uv pip compile -q --universal --generate-hashes --no-header --no-annotate \
		--python-version 3.11 pyproject.toml -o requirements.lock
	uv pip compile -q --universal --generate-hashes --no-header --no-annotate \
		--python-version 3.11 --extra dev -c requirements.lock pyproject.toml -o requirements-dev.lock

$(READY): pyproject.toml requirements-dev.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Alaya needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@echo "Installing Alaya's Python packages into .venv (once; about a minute)"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --require-hashes -r requirements-dev.lock \
		| awk '/^Collecting/ { printf "."; fflush() } /^Installing/ { print " unpacking"; fflush() }'
	@$(BIN)/python -m pip install -q --no-build-isolation --no-index -e .
	@$(BIN)/python -m compileall -q shared services
	@touch $@
