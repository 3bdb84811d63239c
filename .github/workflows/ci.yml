name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - run: make lint
      - run: make test
      - run: make test-slow

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: A model within tolerance gets through
        uses: ./
        with:
          policies: examples/credit/policy.yaml
          against: HEAD
      - name: A model outside tolerance is stopped
        id: strict
        continue-on-error: true
        uses: ./
        with:
          policies: examples/credit/strict.yaml
          artifact-name: fairgate-evidence-strict
      - env:
          RESULT: ${{ steps.strict.outcome }} ${{ steps.strict.outputs.exit-code }}
        run: test "$RESULT" = "failure 1"
