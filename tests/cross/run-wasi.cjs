#!/usr/bin/env -S node --no-warnings
// Runs a WASI program, with the current folder open to it.
const { WASI } = require("node:wasi");
const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": "." } });
const program = new WebAssembly.Module(require("node:fs").readFileSync(args[0]));
process.exit(wasi.start(new WebAssembly.Instance(program, wasi.getImportObject())));
