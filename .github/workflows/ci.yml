name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:stable
    steps:
      - uses: actions/checkout@v4
      - run: scripts/install-debian make python3 ca-certificates
      - run: make packages lint test
  oldest:
    runs-on: ubuntu-latest
    container: debian:12 # Python 3.11.2, for which the lowest versions have wheels
    steps:
      - uses: actions/checkout@v4
      - run: scripts/install-debian make python3 ca-certificates
      - run: make python-system python-lowest
  newest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: 3.x
          check-latest: true
      - run: scripts/try-python "$(command -v python)"
  javascript:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # In a virtual environment, since the tests take each folder that has `shadertool` off PATH.
      - run: python -m venv .venv
      - run: echo "${GITHUB_WORKSPACE}/.venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}" >> "$GITHUB_PATH"
        shell: bash
      - run: python -m pip install --constraint constraints.txt --editable ".[dev]"
      # The package, the plugin, and the parts of `check` that deal with paths, encodings and line ends.
      - run: python -m pytest npm/tests
        env:
          SHADERTOOL_NO_SANDBOX: "1" # Ubuntu keeps Chromium from making one, and the pages are our own
      - run: python -m pytest tests/test_configuration.py tests/test_encodings.py tests/test_paste.py tests/test_lsp.py
        if: ${{ !cancelled() }}
