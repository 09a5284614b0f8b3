name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      MYELIN_BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/myelin
          key: ${{ runner.os }}-${{ hashFiles('scripts/*.sh') }}-${{ github.sha }}
          restore-keys: ${{ runner.os }}-${{ hashFiles('scripts/*.sh') }}-
      # The scripts install the packages, and nvcc through the runner's conda.
      - run: .ci/run
      - name: Show the gate's summary
        if: ${{ !cancelled() && hashFiles('build/ci/gate/last/summary.md') != '' }}
        run: cat build/ci/gate/last/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: |
            build/ci/tests.xml
            build/ci/gate/last/

  # Runs once the repository variable MYELIN_GPU_RUNNER is "true", and never for a fork's code.
  gpu:
    needs: gate
    if: >-
      vars.MYELIN_GPU_RUNNER == 'true' &&
      (github.event_name != 'pull_request' ||
       github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 90
    env:
      MYELIN_BASE: ${{ github.event.pull_request.base.sha || github.event.before || 'HEAD~1' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # A first push and a forced one name no commit of this clone.
      - run: |
          git cat-file -e "$MYELIN_BASE^{commit}" || MYELIN_BASE=HEAD~1
          ./myelin gate --backend cuda --base "$MYELIN_BASE"
      - name: Show the gate's summary
        if: ${{ !cancelled() && hashFiles('build/default/gate/last/summary.md') != '' }}
        run: cat build/default/gate/last/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate-gpu
          path: build/default/gate/last/
