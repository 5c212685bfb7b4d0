PYTHON ?= python3
BIN := .venv/bin
# The tests start gcloud and the sandbox many times, and each start would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs soak bench bench-sandbox live live-read toolchain
.PHONY: site check pins release test-release

demo: .venv/.demo
	PATH="$$($(BIN)/python -m tools.toolchain opentofu):$$PATH" $(BIN)/stratiform demo

# One worker more than two cores, since upstream and gcloud spend much of their time asleep.
test:
	$(MAKE) --no-print-directory --jobs 2 lint toolchain
	$(BIN)/pytest -n 3 --dist worksteal -q -rfEs

check: lint
	$(BIN)/pytest -n 2 --dist worksteal -q -m "not cli and not sweep"

toolchain: .venv/.dev
	$(BIN)/python -m tools.toolchain > /dev/null

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/python -m tools.sandbox_methods
	$(BIN)/python -m tools.api_coverage.page
	$(BIN)/python -m stratiform.reference
	$(BIN)/python -m tests.drop_in.harness.differences

site: .venv/.dev
	$(BIN)/mkdocs build

soak: .venv/.dev
	$(BIN)/python -m tests.soak --rounds 200

bench: .venv/.dev
	@$(BIN)/python -m benchmarks.side_by_side $(ROWS) $(OPTIONS)
	@$(if $(ROWS),,$(BIN)/python -m benchmarks.ansible_task)

bench-sandbox: .venv/.dev
	$(BIN)/python -m benchmarks.sandbox_scale
	$(BIN)/python -m benchmarks.large_object
	$(BIN)/python -m benchmarks.spark_job
	$(BIN)/python -m benchmarks.ansible_task

live: .venv/.dev
	$(BIN)/python -m tools.live $(PROJECT)

live-read: .venv/.dev
	$(BIN)/python -m tools.live_read $(if $(PROJECT),"$$PROJECT") $(if $(SAVE),--save "$$SAVE")

release: .venv/.dev
	rm -rf dist
	$(BIN)/python -m tools.release dist $(if $(TAG),--tag "$$TAG")

test-release: release
	env -u GPG_PRIVATE_KEY -u GPG_PASSPHRASE $(BIN)/pytest -q tests/release

# It does not update an environment that exists, which would fail while pyproject.toml and the pins disagree.
pins:
	test -e .venv/.dev || $(MAKE) --no-print-directory .venv/.dev
	$(BIN)/python -m tools.pins $(if $(UPGRADE),--upgrade)

.venv/.demo: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[toolchain]'
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
