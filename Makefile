PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.app
	$(BIN)/mlpviz

test: .venv/.tools
	@command -v chromium chromium-browser google-chrome >/dev/null || $(BIN)/playwright install chromium || true
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.tools node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npx eslint mlpviz
	npx prettier --print-width 120 --check "mlpviz/**/*.js"

bench: .venv/.tools node_modules/.package-lock.json
	$(BIN)/python -m benchmarks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mlpviz needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --prefer-binary --editable .
	@touch $@

.venv/.tools: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --prefer-binary --editable '.[test,lint]'
	@touch $@ .venv/.app

node_modules/.package-lock.json: package.json
	npm install --no-audit --no-fund --no-package-lock
	@touch $@
