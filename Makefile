# onnxruntime, which OCR needs, has no build for Python 3.15 yet.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALLED := .venv/installed
SPACE_PYTHON ?= python3.12
SPACE_INSTALLED := .venv-space/installed
FRONTEND := frontend/node_modules

.PHONY: run install test test-space check bundle docs publish

run: $(INSTALLED)
	$(BIN)/hgivr serve --open

install: $(INSTALLED)

test: $(INSTALLED) $(FRONTEND)
	npm --prefix frontend test
	$(BIN)/pytest

# A ZeroGPU Space runs Python 3.12, and installs requirements.txt beside Gradio's extras.
test-space: $(SPACE_INSTALLED)
	.venv-space/bin/pytest -m "not real and not browser" --ignore tests/models/local

$(SPACE_INSTALLED): pyproject.toml requirements.txt
	$(SPACE_PYTHON) -m venv .venv-space
	.venv-space/bin/python -m pip install -r requirements.txt 'gradio[oauth,mcp]' spaces \
		httpx hypothesis playwright pytest pytest-timeout
	.venv-space/bin/python -m pip install --no-deps --ignore-requires-python -e .
	touch $@

check: $(INSTALLED) $(FRONTEND)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_docs.py --check
	npm --prefix frontend run check

bundle: $(FRONTEND)
	npm --prefix frontend run build

docs: $(INSTALLED)
	$(BIN)/python scripts/generate_docs.py

$(FRONTEND): frontend/package.json frontend/package-lock.json
	npm --prefix frontend ci --ignore-scripts
	touch $@

$(INSTALLED): pyproject.toml requirements.txt .python-version
	@command -v $(PYTHON) >/dev/null || { echo "H-GIVR needs Python $(VERSION). Install it, or name it: make PYTHON=/path/to/python"; exit 2; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e '.[dev]'
	touch $@

publish: $(INSTALLED)
	@test -n "$(SPACE)" || { echo "Name the Space: make publish SPACE=your-name/h-givr"; exit 2; }
	tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && git archive HEAD | tar -x -C "$$tree" \
		&& $(BIN)/hf upload "$(SPACE)" "$$tree" . --repo-type space
