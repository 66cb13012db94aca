# The job that runs code cannot write, and the job that can write runs none of it.
# Without the second job, this is the report-only form.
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
          mode: report
          command: pytest
          log: ${{ runner.temp }}/tests.log
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  publish:
    needs: test
    if: failure()
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/fixit@main
        with:
          mode: publish
