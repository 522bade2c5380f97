PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

DATA ?= ../shared/data

.PHONY: demo test lint figures lock

demo: $(READY)
	$(BIN)/sortbin demo

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

figures: $(READY)
	$(BIN)/python -m benchmarks.figures $(DATA)

lock: $(READY)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra host --group dev \
		--custom-compile-command 'make lock' pyproject.toml -o requirements.lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock --editable .
	touch $@
