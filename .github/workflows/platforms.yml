# The README's two commands, on each system that reviewers use.
name: platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install, and analyse an example
        if: runner.os != 'Windows'
        run: python3 -m venv .venv && .venv/bin/pip install . && .venv/bin/nmareport analyze examples/stroke.csv --outcome-type semi-objective
      - name: Install, and analyse an example (Windows)
        if: runner.os == 'Windows'
        shell: cmd
        run: py -m venv .venv && .venv\Scripts\pip install . && .venv\Scripts\nmareport analyze examples\stroke.csv --outcome-type semi-objective
      - name: Both reports were written
        shell: bash
        run: test -s stroke-report/report.html && test -s stroke-report/report.pdf
      - uses: actions/upload-artifact@v4
        with:
          name: stroke-report-${{ matrix.os }}
          path: stroke-report

      - name: Get a browser for the tests of the HTML report
        run: pipx run playwright install chromium
      - name: Run the tests
        if: runner.os != 'Windows'
        run: python3 -m venv .venv && .venv/bin/pip install -e ".[test]" && .venv/bin/python -m pytest
      - name: Run the tests (Windows)
        if: runner.os == 'Windows'
        shell: cmd
        run: py -m venv .venv && .venv\Scripts\pip install -e ".[test]" && .venv\Scripts\python -m pytest
