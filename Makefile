PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install demo test pytest lint neo4j bench docs lock

install: $(READY)

# uv installs many times faster than pip, but compiles only when told to; uncompiled, commands start twice as slowly.
$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==0.14.0
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

demo: $(READY)
	$(BIN)/graphfnd demo

test: $(READY)
	$(MAKE) --jobs 2 lint pytest

pytest: $(READY)
	$(BIN)/python -m compileall -q graphfnd
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

neo4j: $(READY)
	@$(BIN)/python -m tests.neo4j_server

bench: $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock \
		sentence-transformers coordination-network-toolkit
	$(BIN)/python -m benchmarks.speed $(DATA) $(ONLY)

docs: $(READY)
	$(BIN)/python -m docs.make

lock: $(READY)
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock
