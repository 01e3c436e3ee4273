# A tag such as v0.1.0 drafts a release with an archive and a VS Code extension for each platform.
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
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest images, so that the binaries ask little of the C library.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, vscode: linux-x64 }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, vscode: linux-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc, vscode: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      BINARY: target/release/mir-lsp${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable build --release --locked --package mir-lsp
      - name: Try the binary
        run: $BINARY check editors/samples
      - name: Check the version against the tag
        if: github.ref_type == 'tag'
        run: |
          test "v$($BINARY --version | awk 'NR == 1 { print $2 }')" = "$GITHUB_REF_NAME"
          test "v$(node -p 'require("./editors/vscode/package.json").version')" = "$GITHUB_REF_NAME"
      - name: Pack the archive
        run: packaging/archive "$BINARY" ${{ matrix.target }} release
      - name: Pack the extension
        run: |
          npm ci --prefix editors/vscode --ignore-scripts
          node editors/vscode/package.mjs --server "$BINARY" --target ${{ matrix.vscode }} \
            --out release/mir-lsp-${{ matrix.vscode }}.vsix
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: release

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum mir-lsp-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes mir-lsp-* SHA256SUMS
