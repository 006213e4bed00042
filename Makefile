# On Debian and Ubuntu every target installs what it needs. Elsewhere, install glslang first.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
MODULES := build/packages/node_modules
export PATH := $(BIN):$(PATH):$(CURDIR)/build/actionlint/bin

.PHONY: demo test lint setup packages benchmarks docs

demo: setup
	rm -rf build/demo && mkdir -p build/demo && cp corpus/pasted/ripple.frag build/demo
	@printf "\n--- A shader as it comes out of a blog:\n"
	shadertool check build/demo; test $$? = 1
	@printf "\n--- Repaired:\n"
	shadertool check build/demo --fix
	@printf "\n--- Ported, with proof:\n"
	shadertool port build/demo/ripple.frag --target 330
	@printf "\n--- Drawn:\n"
	shadertool render build/demo/ripple.frag -o build/demo/ripple.png
	shadertool render corpus/*.frag -o build/demo/corpus.png
	shadertool test corpus

test: setup
	pytest --numprocesses auto --dist loadfile

lint: .venv/installed
	ruff check .
	ruff format --check .
	mypy
	lint-imports

setup: .venv/installed
	@$(BIN)/python -m compileall -q shadertool
	@scripts/install-debian glslang-tools libegl1 libgl1 libgl1-mesa-dri libegl-mesa0

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "shadertool needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/install-debian $(PYTHON)-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The browser, and other people's shaders, that some tests and the benchmarks use.
packages: $(MODULES)
	@scripts/install-debian chromium glmark2-data git

$(MODULES):
	@command -v npm >/dev/null || scripts/install-debian npm
	npm install --silent --no-package-lock --no-save --ignore-scripts --prefix build/packages \
		three-0.79@npm:three@0.79.0 three-0.162@npm:three@0.162.0 gl-transitions@1.71.0

build/actionlint:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge actionlint

benchmarks: setup packages
	python -m benchmarks.speed

docs: setup
	shadertool rule --markdown > docs/rules.md
	shadertool render corpus/*.frag -o docs/corpus.png
