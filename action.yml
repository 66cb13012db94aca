name: fixit
description: Repairs the tests that just failed, and opens a pull request that carries its proof.

inputs:
  mode:
    description: >-
      `fix` repairs and publishes. `report` repairs and writes nothing to GitHub. `publish` publishes
      what a `report` job proved, and runs none of the project's code.
    default: fix
  command:
    description: The test command. By default it is detected.
    default: ""
  working-directory:
    description: Where the command runs.
    default: .
  log:
    description: A file with the failed step's output, or its JUnit XML, from the working directory.
    default: ""
  github-run:
    description: The id of a finished workflow run to fetch the logs of, in place of `log`.
    default: ""
  via:
    description: How a fix reaches a pull request's branch. `suggestion`, `pr` or `commit`.
    default: suggestion
  token:
    description: The token for GitHub. With an App's, the pull request's own checks start at once.
    default: ${{ github.token }}
  model:
    description: Such as `anthropic:NAME`. By default it follows the key that is set.
    default: ""
  sandbox:
    description: One of `auto`, `docker`, `bubblewrap` or `none`.
    default: ""
  pass-env:
    description: Variables that the tests may see, separated by commas.
    default: ""
  ports:
    description: Ports of the job's services that the tests may reach, separated by commas.
    default: ""
  max-minutes:
    description: After this long, fixit starts no new attempt and publishes what it has.
    default: "12"
  max-cost:
    description: The most to spend on the model, in dollars.
    default: ""

outputs:
  outcome:
    description: Such as `fixed` or `flaky`. Empty when the step left the work to another job.
    value: ${{ steps.fixit.outputs.outcome }}
  summary:
    description: The result, in a sentence.
    value: ${{ steps.fixit.outputs.summary }}
  pull-request:
    description: The address of the pull request that offers or holds the fix.
    value: ${{ steps.fixit.outputs.pull-request }}
  patch:
    description: The path of a file for `git apply`.
    value: ${{ steps.fixit.outputs.patch }}
  report:
    description: The path of the Markdown report.
    value: ${{ steps.fixit.outputs.report }}
  run:
    description: The run's id.
    value: ${{ steps.fixit.outputs.run }}

runs:
  using: composite
  steps:
    - id: gate
      name: Check that there is work to do
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BRANCH: ${{ github.event.workflow_run.head_branch || github.head_ref || github.ref_name }}
      run: |
        if [[ $BRANCH == fixit/* ]]; then
          echo "fixit does not repair its own branches."
        elif [[ $RUNNER_OS != Linux ]]; then
          echo "fixit leaves the repair to a job on Linux."
        else
          runs=$(git rev-parse --absolute-git-dir)/fixit/runs
          mkdir -p "$RUNNER_TEMP/fixit"
          echo "$GITHUB_JOB" >"$RUNNER_TEMP/fixit/claim"
          echo "runs=$runs" >>"$GITHUB_OUTPUT"
        fi

    # An artifact's name is unique in a run, so only the first red job of a matrix gets this far.
    - id: claim
      name: Claim the repair for this job of the matrix
      if: steps.gate.outputs.runs && strategy.job-total > 1
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: claim-${{ github.job }}-${{ github.run_attempt }}
        path: ${{ runner.temp }}/fixit/claim
        retention-days: 1

    - id: python
      if: steps.gate.outputs.runs && steps.claim.outcome != 'failure'
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false # the tests must still find the job's own Python

    - name: Install fixit
      if: steps.python.outcome == 'success'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        UV_PROJECT_ENVIRONMENT: ${{ runner.temp }}/fixit/venv
      # With -I, Python imports nothing from the project's folder or the job's PYTHONPATH.
      run: |
        if [[ ! -e $UV_PROJECT_ENVIRONMENT/bin/fixit ]]; then
          "$PYTHON" -I -m pip install --quiet --target "$RUNNER_TEMP/fixit/uv" uv==0.14.0
          "$RUNNER_TEMP/fixit/uv/bin/uv" sync --quiet --frozen --no-dev \
            --python "$PYTHON" --directory "$GITHUB_ACTION_PATH"
        fi

    - name: Fetch what earlier attempts and jobs left
      if: steps.python.outcome == 'success'
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: fixit-${{ inputs.mode == 'publish' && '*' || github.job }}
        merge-multiple: true
        path: ${{ runner.temp }}/fixit/artifacts

    - id: fixit
      name: Run fixit
      if: steps.python.outcome == 'success'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MODE: ${{ inputs.mode }}
        VIA: ${{ inputs.via }}
        LOG: ${{ inputs.log }}
        RUN: ${{ inputs.github-run }}
        GITHUB_TOKEN: ${{ inputs.token }}
        FIXIT_COMMAND: ${{ inputs.command }}
        FIXIT_MODEL: ${{ inputs.model }}
        FIXIT_SANDBOX: ${{ inputs.sandbox }}
        FIXIT_PASS_ENV: ${{ inputs.pass-env }}
        FIXIT_PORTS: ${{ inputs.ports }}
        FIXIT_MAX_MINUTES: ${{ inputs.max-minutes }}
        FIXIT_MAX_COST: ${{ inputs.max-cost }}
      # A cancellation signals only the step's first process, so fixit takes the shell's place.
      run: |
        bin=$RUNNER_TEMP/fixit/venv/bin
        exec "$bin/python" -I "$bin/fixit" action --mode="$MODE" --via="$VIA" --log="$LOG" \
          --github-run="$RUN" --artifacts="$RUNNER_TEMP/fixit/artifacts"

    - name: Keep the journal, the patch and the report
      if: always() && steps.python.outcome == 'success' && inputs.mode != 'publish'
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: fixit-${{ github.job }}
        path: ${{ steps.gate.outputs.runs }}
        include-hidden-files: true # the folder is under .git
        if-no-files-found: ignore
        overwrite: true
        retention-days: 7
