name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          targets: ${{ matrix.target }}
      - name: Build and pack
        env:
          TARGET: ${{ matrix.target }}
        run: |
          cargo build --locked --release -p waypost-cli --target "$TARGET"
          name=waypost-$TARGET
          mkdir "$name" dist
          cp -R README.md LICENSE* docs "$name"
          if [[ $TARGET == *windows* ]]; then
            cp "target/$TARGET/release/waypost.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/waypost" "$name"
            tar czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  packages:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, kinds: crates wheel npm }
          - { os: windows-2025, kinds: wheel npm }
          - { os: macos-15, kinds: wheel npm }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Build the packages
        env:
          KINDS: ${{ matrix.kinds }}
        run: |
          read -ra kinds <<<"$KINDS"
          scripts/package dist "${kinds[@]}"
          # Each system's tarball has the same name.
          for file in dist/*.tgz; do mv "$file" "${file%.tgz}-$RUNNER_OS-$RUNNER_ARCH.tgz"; done
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: dist

  draft:
    needs: [archive, packages]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum waypost-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes waypost-* SHA256SUMS
