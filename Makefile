UV := $(shell command -v uv || echo .tools/bin/uv)
RUN := $(UV) run --frozen
BENCHMARKS ?= core shell codegraph web

.PHONY: help setup demo test lint format bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

setup: $(UV) ## Install the workspace into .venv, getting uv from PyPI if it is missing
	@$(UV) sync --frozen --quiet

demo: setup ## Watch the four servers work through a bug together
	@$(RUN) python -m tests.e2e.demo

test: setup ## Run every test
	$(RUN) pytest -q -n auto

lint: setup ## Check style, types and which package imports which
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy --strict
	$(RUN) lint-imports --no-cache

format: setup ## Format the code, and fix what ruff can
	$(RUN) ruff check --fix-only .
	$(RUN) ruff format .

bench: setup ## Measure beside peers; DATA=DIR adds the public data sets, BENCHMARKS="core web" picks some
	@status=0; for name in $(BENCHMARKS); do echo "== $$name"; \
		$(RUN) --group bench python -m tests.bench.$$name $(if $(DATA),--data "$(DATA)") || status=1; done; exit $$status
