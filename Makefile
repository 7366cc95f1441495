UV := $(shell command -v uv || echo .tools/bin/uv)
RUN := $(UV) run --frozen
# Some tests use uv, as a user would.
export PATH := $(PATH):$(CURDIR)/.tools/bin
BENCHMARKS ?= core shell codegraph web

# Only make's command line sets these: variables with such plain names may be in the environment for other reasons.
ROOT =
SERVERS = core web codegraph shell
CLIENT = claude-desktop
HOOKS =
COVERAGE =

comma := ,
# One more than the cores, because many tests wait for a process.
WORKERS = $(shell python3 -c "import os; print(os.cpu_count() + 1)")
# The conformance suite needs Node 22 or newer. Where there is none, micromamba or npm fetches one.
NODE = $(shell node -e 'if (parseInt(process.versions.node) < 22) process.exit(1); console.log(process.execPath)' \
	2>/dev/null || echo $(CURDIR)/.tools/node/bin/node)

.PHONY: help setup demo install uninstall test lint format generate dist test-installs test-clients conformance bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-14s %s\n", $$1, $$2}' Makefile

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

setup: $(UV) ## Install the workspace into .venv, getting uv from PyPI if it is missing
	@$(UV) sync --frozen --quiet

demo: setup ## Watch the four servers work through a bug together
	@$(RUN) python -m tests.e2e.demo

install: $(UV) ## Mount the servers in a client: ROOT=DIR, and optionally SERVERS="core shell", CLIENT=codex and HOOKS=1
uninstall: $(UV) ## Take them out again; SERVERS and CLIENT as above
install uninstall:
	$(if $(filter-out core web codegraph shell,$(subst $(comma), ,$(SERVERS))),\
		$(error SERVERS may name core, web, codegraph and shell))
	@$(UV) sync --frozen --quiet --inexact --no-dev
	@for name in $(subst $(comma), ,$(SERVERS)); do \
		$(RUN) --no-sync seqthink-$$name $@ "$(CLIENT)" $(if $(ROOT),--root "$$ROOT") \
		$(if $(and $(HOOKS),$(filter install,$@)),$$([ $$name != core -a $$name != shell ] || echo --hooks)) || exit; done

test: setup ## Run every test that needs no network; COVERAGE=1 also holds branch coverage at 95%
ifdef COVERAGE
	$(RUN) coverage erase
	PYTHONPATH="$(CURDIR)/tests/startup" $(RUN) coverage run -m pytest -q -n $(WORKERS) --dist worksteal
	$(RUN) coverage combine --quiet
	$(RUN) coverage report
else
	$(RUN) pytest -q -n $(WORKERS) --dist worksteal
endif

lint: setup types-linux types-win32 types-darwin ## Check style, types on all three systems, and which package imports which
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) lint-imports --no-cache

types-%: setup
	$(RUN) mypy --strict --platform $* --cache-dir .mypy_cache/$*

format: setup ## Format the code, and fix what ruff can
	$(RUN) ruff check --fix-only .
	$(RUN) ruff format .

generate: setup ## Rewrite the definition snapshots and the generated parts of docs/
	@$(RUN) python -m tests.e2e.generated

dist: setup ## Build wheels, sdists and Claude Desktop bundles into dist/
	@$(RUN) python .ci/dist.py dist

test-installs: setup ## Install each server alone in clean environments, and use it; needs the package index
	$(RUN) pytest -q -n auto tests/e2e/installs

test-clients: setup ## Run the real Claude Code, Codex, Gemini CLI and Copilot CLI against a scripted model; needs Linux and npm
	test -d tests/clients/node_modules || npm ci --prefix tests/clients --silent --ignore-scripts
	UV_CACHE_DIR="$$($(UV) cache dir)" unshare --map-root-user --net \
		sh -c 'ip link set lo up && $(RUN) --no-sync pytest -q tests/clients $(PYTEST_FLAGS)'

conformance: setup ## Run the official MCP conformance scenarios, TypeScript client and bundle validator; needs npm
	@test -x "$(NODE)" || if command -v micromamba >/dev/null; \
		then micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/node" --channel conda-forge nodejs=24; \
		else npm install --silent --global --prefix "$(CURDIR)/.tools/node" node@24; fi
	PATH="$$(dirname "$(NODE)"):$$PATH"; npm ci --prefix tests/conformance --silent --ignore-scripts \
		&& $(RUN) pytest -q -n auto tests/conformance

bench: setup ## Measure beside peers; DATA=DIR adds the public data sets, BENCHMARKS="core web" picks some
	@status=0; for name in $(BENCHMARKS); do echo "== $$name"; \
		$(RUN) --group bench python -m tests.bench.$$name $(if $(DATA),--data "$(DATA)") || status=1; done; exit $$status
