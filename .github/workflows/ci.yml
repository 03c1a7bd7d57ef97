name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    # The end-to-end tests rely on Debian 12's packages and toolkit versions.
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: Swatinem/rust-cache@v2
      - run: scripts/test
      - run: scripts/desktop target/debug/waypost doctor --self-test

  # The images are pinned, since the jobs rely on their apps and on the permissions that they grant.
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-2025, jobs: on_windows, program: waypost.exe }
          - { os: macos-15, jobs: on_macos, program: waypost }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WAYPOST_PROGRAM: ${{ github.workspace }}/target/debug/${{ matrix.program }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --locked -p waypost-cli
        id: build
      - name: Self-test
        run: |
          mkdir -p artifacts
          "$WAYPOST_PROGRAM" --timeout 60s doctor --self-test --report artifacts/report.json ||
            { "$WAYPOST_PROGRAM" screenshot --screen artifacts/self-test.png; exit 1; }
      - name: Drive the system's own apps
        run: python tests/${{ matrix.jobs }}.py --verbose
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: ${{ matrix.jobs }}
          path: artifacts
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
        if: ${{ !cancelled() }}
      - run: cargo test --locked --workspace
        if: ${{ !cancelled() }}

  packages:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: Swatinem/rust-cache@v2
      - run: scripts/package dist wheel npm
      - name: Import the wheel, and run its self-test from a virtual environment
        if: ${{ !cancelled() }}
        run: |
          python -m venv trial
          PATH=$PWD/trial/bin:$PWD/trial/Scripts:$PATH
          python -m pip install dist/*.whl
          python -c "import waypost; assert waypost.Waypost().windows()"
          waypost --timeout 60s doctor --self-test
      - name: Import the npm package
        if: ${{ !cancelled() }}
        working-directory: dist
        run: |
          npm init --yes
          npm install ./*.tgz
          node --input-type=module -e '
            import assert from "node:assert";
            import { Waypost } from "waypost";
            assert((await new Waypost().windows()).length);'
