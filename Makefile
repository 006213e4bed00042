# On Debian and Ubuntu every target installs what it needs. Elsewhere, install glslang and a browser first.
PYTHON ?= python3
# scripts/try-python sets these four, to run the demo in other environments.
VENV := .venv
PROJECT := .[dev]
CONSTRAINTS := constraints.txt
DEMO := build/demo
BIN := $(abspath $(VENV))/bin
MODULES := build/packages/node_modules
ENGINES := build/engines/node_modules
export PATH := $(BIN):$(PATH):$(CURDIR)/build/actionlint/bin

.PHONY: demo test newer-glslang lint setup browser packages benchmarks docs pythons vscode try-vscode npm try-npm

demo: setup browser
	rm -rf $(DEMO) && mkdir -p $(DEMO) && cp corpus/pasted/ripple.frag $(DEMO)
	@printf "\n--- A shader as it comes out of a blog:\n"
	shadertool check $(DEMO); test $$? = 1
	@printf "\n--- Repaired:\n"
	shadertool check $(DEMO) --fix
	@printf "\n--- Ported, with proof:\n"
	shadertool port $(DEMO)/ripple.frag --target 330
	@printf "\n--- Ported to WebGPU, with proof:\n"
	shadertool port examples/webgpu/sunset.frag --target wgsl
	@printf "\n--- Drawn:\n"
	shadertool render $(DEMO)/ripple.frag -o $(DEMO)/ripple.png
	shadertool render corpus/*.frag -o $(DEMO)/corpus.png
	shadertool test corpus/*.frag
	@printf "\n--- A whole page moved to WebGL 2, and run in a browser before and after:\n"
	mkdir $(DEMO)/page && cp examples/glow.html $(DEMO)/page
	shadertool migrate $(DEMO)/page --root $(DEMO)/page --report $(DEMO)/migration.html

test: setup
	pytest --numprocesses auto --dist loadfile

# glslang 16 words its errors differently from Debian's 12.
newer-glslang: setup build/glslang-16
	PATH="$(CURDIR)/build/glslang-16/bin:$$PATH" pytest tests/test_glslang.py tests/test_rewrites.py tests/test_port.py

# The demo and the posts on Debian's Python, with the lowest versions, and on the newest Python.
pythons: python-system python-lowest python-newest

python-%:
	scripts/try-python $*

lint: $(VENV)/installed
	ruff check .
	ruff format --check .
	mypy
	lint-imports

setup: $(VENV)/installed
	@$(BIN)/python -m compileall -q shadertool
	@scripts/install-debian glslang-tools libegl1 libgl1 libgl1-mesa-dri libegl-mesa0

browser: $(VENV)/installed
	@$(BIN)/python -c 'from shadertool.browser.finding import find_browser; find_browser()' 2>/dev/null || \
		scripts/install-debian chromium

$(VENV)/installed: pyproject.toml $(CONSTRAINTS)
	@command -v $(PYTHON) >/dev/null || scripts/install-debian $(notdir $(PYTHON))
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "shadertool needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		scripts/install-debian "$$($(PYTHON) -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(addprefix --constraint ,$(CONSTRAINTS)) --editable '$(PROJECT)'
	touch $@

# The browser, and other people's shaders, that some tests and the benchmarks use.
packages: $(MODULES) $(ENGINES)
	@scripts/install-debian chromium glmark2-data git patch

$(MODULES):
	@command -v npm >/dev/null || scripts/install-debian npm
	npm install --silent --no-package-lock --no-save --ignore-scripts --prefix build/packages \
		three-0.79@npm:three@0.79.0 three-0.118@npm:three@0.118.3 \
		three-0.162@npm:three@0.162.0 three-0.188@npm:three@0.188.0 gl-transitions@1.71.0 \
		esbuild@0.21.5 vite@5.4.21 vite-plugin-glsl@1.3.1 webpack@5.99.9 webpack-cli@5.1.4 regl@2.1.1 ogl@1.0.11 \
		gl-transition@1.13.0 glslCanvas@0.2.6 p5@1.11.3 pixi-7@npm:pixi.js@7.4.3 \
		wgsl_reflect@1.6.0 naga-wasm@30.1.0

# The engines that the hosts are held against. Some need other versions of what those above need.
$(ENGINES):
	@command -v npm >/dev/null || scripts/install-debian npm
	npm install --silent --no-package-lock --no-save --ignore-scripts --legacy-peer-deps --prefix build/engines \
		esbuild@0.28.2 pixi-8@npm:pixi.js@8.23.0 babylon-5@npm:@babylonjs/core@5.57.1 \
		babylon-9@npm:@babylonjs/core@9.37.1 playcanvas@2.24.3 postprocessing@6.39.6 regl@2.1.1 \
		three-custom-shader-material@6.4.0 @deck.gl/core@9.4.3 @cesium/engine@24.0.0 maplibre-gl@6.22.0 \
		p5-2@npm:p5@2.4.0

build/glslang-16:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge glslang=16

build/actionlint:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge actionlint

npm: $(VENV)/installed
	@command -v npm >/dev/null || scripts/install-debian npm
	@$(BIN)/python npm/pack.py

# Installs the packed file in a new Vite project, and uses it there.
try-npm: $(VENV)/installed browser
	@command -v npm >/dev/null || scripts/install-debian npm
	pytest npm/tests

vscode:
	@command -v npm >/dev/null || scripts/install-debian npm
	cd editors/vscode && npm install --silent --ignore-scripts && npm run --silent package

# code-server runs on whichever `node` comes first, and needs its own.
try-vscode: vscode npm browser build/code-server
	PATH="$(CURDIR)/build/code-server/bin:$$PATH" $(BIN)/python editors/vscode/try_out.py build/vscode

build/code-server:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge code-server

build/lygia:
	npm install --silent --no-package-lock --no-save --ignore-scripts --prefix $@ lygia@1.4.1

benchmarks: setup packages build/lygia
	python -m benchmarks.speed
	python -m benchmarks.timings

docs: setup
	shadertool rule --markdown > docs/rules.md
	python scripts/reference.py
	shadertool render corpus/*.frag -o docs/corpus.png
