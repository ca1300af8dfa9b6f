name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test RACE=1, test-long, test-compat, test-postgres, test-browser, lint, lint-js]
    env:
      CHROMIUM: google-chrome # the runner's image has it, and PostgreSQL
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # test-compat and test-postgres build the release from history
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - if: matrix.target == 'lint-js' || matrix.target == 'test-browser'
        uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: make ${{ matrix.target }}
