PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
LOWEST := .venv-lowest
BENCH_DATA ?= $(or $(EWS_TEST_DATA),../shared/data)
BENCH_SCRIPT ?= $(BENCH_DATA)/../tools/plain_pipeline.py
# Many containers set this, and each of the hundreds of commands in a test run would compile ews anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest lint bench bench-commands bench-scaling faults reference messages starter samples lock system-libraries

demo: $(READY) system-libraries  ## A simulated sector in ./demo, from nothing to PDFs
	$(BIN)/ews demo

test: $(READY) system-libraries  ## All tests, on PostgreSQL too where it is installed
	scripts/with-postgres $(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

# The tools have no lower bounds, so they come second, held to what the first step chose.
test-lowest: $(READY) system-libraries  ## All tests, on the oldest libraries that pyproject.toml allows
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable .
	$(BIN)/uv pip freeze --quiet --python $(LOWEST) --exclude-editable >$(LOWEST)/versions.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --group dev --constraints $(LOWEST)/versions.txt
	scripts/with-postgres $(LOWEST)/bin/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports
	$(BIN)/deptry .

bench: $(READY) system-libraries  ## Beside the plain script, or alone on simulated banks: see docs/speed.md
	$(BIN)/python -m benchmarks.side_by_side --data $(BENCH_DATA) --script $(BENCH_SCRIPT) $(ARGS)

bench-commands: $(READY) system-libraries  ## Every command, method and page, on simulated sectors
	$(BIN)/python -m benchmarks.everything $(ARGS)

bench-scaling: $(READY) system-libraries
	$(BIN)/python -m benchmarks.scaling --data $(BENCH_DATA)

faults: $(READY) system-libraries  ## The fault tests at full length
	EWS_TEST_KILLS=200 scripts/with-postgres $(BIN)/pytest tests/faults --numprocesses auto --dist worksteal

reference: $(READY)  ## Rewrite docs/reference/ and db/schema.sql from the code
	$(BIN)/python -m scripts.reference

messages: $(READY)  ## Bring ews/language/locales/*.po up to date with the code
	$(BIN)/python -m scripts.messages

starter: $(READY)  ## Refit the starter model that ships, on the public data in BENCH_DATA
	$(BIN)/python -m scripts.starter $(BENCH_DATA)

samples: $(READY) system-libraries  ## Rewrite reports/ from the demo; needs Poppler's pdftoppm
	$(BIN)/python reports/make_samples.py

lock: $(READY)
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

system-libraries: $(READY)
	@scripts/system-libraries $(BIN)/python

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
