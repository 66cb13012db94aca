# The job that runs the tests also publishes the fix.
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
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install -e ".[test]"
      - id: tests
        shell: bash # which sets pipefail, so that tee cannot hide a failure
        run: pytest 2>&1 | tee "$RUNNER_TEMP/tests.log"
      - if: failure() && steps.tests.outcome == 'failure'
        uses: OWNER/fixit@main
        timeout-minutes: 20
        with:
          command: pytest
          log: ${{ runner.temp }}/tests.log
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
