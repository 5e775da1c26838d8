# A tag such as v0.1.0 makes a draft release. Run by hand, it only builds and tries the archives.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        # The program needs a glibc as new as the one that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: python packaging/archive.py --out dist
      - name: Search from the unpacked archive
        run: |
          python -c 'import shutil, sys; shutil.unpack_archive(*sys.argv[1:])' "$(find dist -type f ! -name '*.sha256')" "$RUNNER_TEMP/try"
          cd "$RUNNER_TEMP"/try/notegraph-*
          if [ "$GITHUB_REF_TYPE" = tag ]; then test "$(./notegraph --version)" = "notegraph ${GITHUB_REF_NAME#v}"; fi
          ./notegraph index --vault examples/vault
          ./notegraph search --vault examples/vault --mode semantic "why do my pots crack" | grep Crazing
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*

  dependencies:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check advisories licenses sources

  release:
    if: github.ref_type == 'tag'
    needs: [archive, dependencies]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes notegraph-*
        env:
          GH_TOKEN: ${{ github.token }}
