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
          # The oldest Ubuntu, so that the download runs on the most systems.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-14, target: aarch64-apple-darwin }
          - { os: macos-14, target: x86_64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # Without it, Windows would need the Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libasound2-dev libudev-dev
      - run: cargo install --locked --path . --target "$TARGET" --features sound,gamepad --root built
      - run: built/bin/holdout verify
      - run: cp README.md LICENSE-APACHE LICENSE-MIT built/bin && mv built/bin holdout && mkdir downloads
      - if: runner.os == 'Windows'
        run: 7z a "downloads/holdout-$TARGET.zip" holdout
      - if: runner.os != 'Windows'
        run: tar czf "downloads/holdout-$TARGET.tar.gz" holdout
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: downloads/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md." holdout-*
        env:
          GH_TOKEN: ${{ github.token }}
