PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

DATA ?= ../shared/data

.PHONY: demo test lint test-boards test-install figures crowds speed viewers crops methods surfaces field soak drawn-model lock

demo: $(READY)
	$(BIN)/sortbin demo

test: $(READY) .venv/hardware
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not real_time'
	$(BIN)/pytest -m real_time

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two need a Debian machine, and root.
test-boards: $(READY) .venv/hardware
	.ci/boards

test-install: $(READY)
	.ci/install

soak: $(READY)
	$(BIN)/python -m benchmarks.unattended

figures: $(READY)
	$(BIN)/python -m benchmarks.figures $(DATA)

crowds: $(READY)
	$(BIN)/python -m benchmarks.crowds $(DATA)

speed: $(READY)
	$(BIN)/python -m benchmarks.speed

viewers: $(READY)
	$(BIN)/python -m benchmarks.viewers

crops: $(READY)
	$(BIN)/python -m benchmarks.crops $(DATA)

methods: $(READY)
	$(BIN)/python -m benchmarks.methods $(DATA)

surfaces: $(READY)
	$(BIN)/python -m benchmarks.surfaces $(DATA)

field: $(READY)
	$(BIN)/python -m benchmarks.field $(DATA)

drawn-model: $(READY)
	$(BIN)/python -m models.drawn_model

lock: $(READY)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra host --extra web --group dev \
		--custom-compile-command 'make lock' pyproject.toml -o requirements.lock

# The boards' libraries, without the system packages under them. Tests check calls against them.
.venv/hardware: tests/hardware.txt | $(READY)
	$(BIN)/pip install --quiet --upgrade --no-deps --target $@ --requirement $<
	touch $@

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock --editable .
	touch $@
