name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-26, target: aarch64-apple-darwin }
          - { os: macos-26-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # Without it, Windows would need the Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup update stable
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y libasound2-dev libudev-dev
          python3 -m venv ~/zig && ~/zig/bin/pip install cargo-zigbuild==0.25.1 ziglang==0.17.1
          echo ~/zig/bin >> "$GITHUB_PATH"
      - run: game/deploy/package.sh "$TARGET"
      - if: runner.os == 'Linux'
        name: Start it on a distribution with glibc 2.28
        run: >
          docker run --rm -v "$PWD/target/download/holdout:/game" almalinux:8
          sh -c 'dnf install -qy alsa-lib systemd-libs && /game/holdout verify'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/download/holdout-*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md." holdout-*
        env:
          GH_TOKEN: ${{ github.token }}
