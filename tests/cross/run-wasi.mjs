#!/usr/bin/env -S node --no-warnings
// Runs a WASI program, with the current folder open to it.
import { readFile } from "node:fs/promises";
import { WASI } from "node:wasi";

if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`error: this needs Node.js 26 or later, and found ${process.version}`);
  process.exit(2);
}

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": "." } });
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
const { instance } = await WebAssembly.instantiate(await readFile(args[0]), imports);
process.exit(wasi.start(instance));
