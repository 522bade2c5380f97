PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin
READY := .venv/ready

DATA ?= ../shared/data

.PHONY: setup demo test test-long lint walkthroughs test-boards test-install drawn-model lock
.PHONY: figures crowds crops methods surfaces field speed viewers soak million fuzz

demo: $(READY)
	$(BIN)/sortbin demo

test: $(READY) .venv/hardware
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not (real_time or long or walkthrough)'
	$(BIN)/pytest -m real_time

test-long: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m long

setup: $(READY)

walkthroughs: $(READY)
	$(BIN)/pytest -m walkthrough

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two need a Debian machine, and root.
test-boards: $(READY)
	.ci/boards

test-install: $(READY)
	.ci/install

soak: $(READY)
	$(BIN)/python -m benchmarks.unattended

figures crowds crops methods surfaces field: $(READY)
	$(BIN)/python -m benchmarks.$@ $(DATA)

speed viewers million fuzz: $(READY)
	$(BIN)/python -m benchmarks.$@

drawn-model: $(READY)
	$(BIN)/python -m models.drawn_model

lock: $(READY)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra host --extra web --group dev \
		--custom-compile-command 'make lock' pyproject.toml -o requirements.lock

# The boards' libraries, without the system packages under them. Tests check calls against them.
.venv/hardware: tests/hardware.txt $(READY)
	$(BIN)/pip install --quiet --upgrade --no-deps --target $@ --requirement $<
	touch $@

$(READY): pyproject.toml requirements.lock .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --requirement requirements.lock --editable .
	touch $@
