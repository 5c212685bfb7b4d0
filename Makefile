PYTHON ?= python3
BIN := .venv/bin
# The tests start gcloud and the sandbox many times, and each start would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs soak bench live live-read toolchain chromium

demo: .venv/.demo
	PATH="$$($(BIN)/python -m tools.toolchain opentofu):$$PATH" $(BIN)/stratiform demo

# One worker more than two cores, since upstream and gcloud spend much of their time asleep.
test:
	$(MAKE) --no-print-directory --jobs 3 lint toolchain chromium
	$(BIN)/pytest -n 3 --dist worksteal -q

toolchain: .venv/.dev
	$(BIN)/python -m tools.toolchain > /dev/null

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For the test of the sandbox's page. conda-forge has no Chromium, so it is the one thing that comes from the system.
chromium:
	@command -v "$${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome || \
		$$([ $$(id -u) = 0 ] || echo sudo) sh -c 'apt-get update -qq && apt-get install -qq --no-install-recommends chromium'

docs: .venv/.dev
	$(BIN)/python -m tools.sandbox_methods
	$(BIN)/python -m stratiform.reference
	$(BIN)/python -m tests.drop_in.harness.differences

soak: .venv/.dev
	$(BIN)/python -m tests.soak --rounds 200

bench: .venv/.dev
	$(BIN)/python -m benchmarks.side_by_side
	$(BIN)/python -m benchmarks.sandbox_scale
	$(BIN)/python -m benchmarks.large_object
	$(BIN)/python -m benchmarks.spark_job

live: .venv/.dev
	$(BIN)/python -m tools.live $(PROJECT)

live-read: .venv/.dev
	$(BIN)/python -m tools.live_read $(if $(PROJECT),"$$PROJECT") $(if $(SAVE),--save "$$SAVE")

.venv/.demo: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[toolchain]'
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
