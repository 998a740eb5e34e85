name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: cargo run --locked --profile cross --no-default-features -- verify replays | tee verdict.txt
      - run: tail -n 1 verdict.txt | tr -d '\r' > "fingerprint-$OS_NAME.txt"
        env:
          OS_NAME: ${{ matrix.os }}
      - uses: actions/upload-artifact@v7
        with:
          name: fingerprint-${{ matrix.os }}
          path: fingerprint-*.txt
      - run: cargo test --locked

  agree:
    needs: native
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: test "$(sort -u fingerprint-*.txt | tee /dev/stderr | wc -l)" = 1

  emulated:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup update stable
      - run: sudo apt-get update && sudo apt-get install -y qemu-user gcc-i686-linux-gnu gcc-s390x-linux-gnu
      - run: tests/cross/verify.sh i686 s390x wasi
      - run: rustup target add wasm32-unknown-unknown
      - run: cargo build --locked -p truestep --no-default-features --target wasm32-unknown-unknown
