// Gathers the licences that a download must carry: ours, its fonts' and its libraries'.
//
//   node game/deploy/licences.mjs TARGET FOLDER
//
// The texts come from the crates that are built, so they follow Cargo.lock. It fails if a crate has
// a font that fonts.txt does not name, or if fonts.txt names a licence that was not found.
import { execFileSync } from "node:child_process";
import { copyFileSync, globSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * A package in the output of `cargo metadata`.
 * @typedef {{ name: string, version: string, authors: string[], license: string | null,
 *   repository: string | null, source: string | null, manifest_path: string }} Crate
 */

const ROOT = join(import.meta.dirname, "../..");

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(`error: ${message}`);
  process.exit(2);
};

/** @param {string[]} args */
function cargo(...args) {
  const all = [...args, "--locked", "--features", "sound,gamepad"];
  return execFileSync("cargo", all, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity });
}

/**
 * Other people's crates that are linked into the program for this target.
 * @param {string} target
 */
function linkedCrates(target) {
  const tree = cargo("tree", "-p", "holdout-game", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none");
  const linked = new Set(tree.split(/\r?\n/).map((line) => line.split(" ", 2).join(" ")));
  /** @type {Crate[]} */
  const crates = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", target)).packages;
  return crates.filter((crate) => crate.source && linked.has(`${crate.name} v${crate.version}`));
}

/**
 * A crate's files that match a pattern, outside its tests and examples.
 * @param {Crate} crate
 * @param {string} pattern
 */
function filesOf(crate, pattern) {
  const cwd = dirname(crate.manifest_path);
  return globSync(pattern, { cwd, exclude: ["tests", "examples", "benches"] }).toSorted().map((file) => join(cwd, file));
}

/**
 * @param {Crate[]} crates
 * @param {string} folder
 */
function writeFontLicences(crates, folder) {
  const notice = readFileSync(join(import.meta.dirname, "fonts.txt"), "utf8");
  const fonts = crates.flatMap((crate) => filesOf(crate, "**/*.{ttf,otf,woff,woff2,bdf,hex}"));
  const unnamed = fonts.find((font) => !notice.includes(`(${basename(font)})`));
  if (unnamed) fail(`game/deploy/fonts.txt does not give the licence of ${unnamed}`);

  writeFileSync(join(folder, "README.txt"), notice);
  for (const text of crates.flatMap((crate) => filesOf(crate, "fonts/*.txt"))) {
    copyFileSync(text, join(folder, basename(text)));
  }
  // macroquad ships this font without its licence, whose terms are the same as ours.
  const mit = readFileSync(join(ROOT, "LICENSE-MIT"), "utf8");
  writeFileSync(join(folder, "ProggyClean.txt"), mit.replace(/^Copyright .*/m, "Copyright (c) 2004, 2005 Tristan Grimmer"));

  const missing = notice.match(/\S+\.txt$/gm)?.find((name) => !readdirSync(folder).includes(name));
  if (missing) fail(`no crate has ${missing}, which game/deploy/fonts.txt names`);
}

/** @param {Crate} crate */
function noticeOf(crate) {
  const files = filesOf(crate, "{LICEN[CS]E,[Ll]icen[cs]e,COPYING,COPYRIGHT,NOTICE,UNLICENSE}*{,/*}");
  const texts = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8"));
  const heading = [`#### ${crate.name} ${crate.version}: ${crate.license}`, crate.authors.join(", "), crate.repository];
  return [heading.filter(Boolean).join("\n"), ...texts].join("\n\n");
}

const [target, folder] = process.argv.slice(2);
if (Number.parseInt(process.versions.node, 10) < 26) fail(`this needs Node.js 26 or later, and found ${process.version}`);
if (!target || !folder) fail("usage: node game/deploy/licences.mjs TARGET FOLDER");

const crates = linkedCrates(target);
mkdirSync(join(folder, "fonts"), { recursive: true });
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(ROOT, name), join(folder, name));
writeFontLicences(crates, join(folder, "fonts"));
writeFileSync(join(folder, "libraries.txt"), crates.map(noticeOf).join("\n\n"));
