// Builds the bundle that the Python package ships. With --check, only compares it with the sources.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { values: flags } = parseArgs({ options: { check: { type: "boolean", default: false } } });
const diffLicense = readFileSync(join(import.meta.dirname, "node_modules/diff/LICENSE"), "utf8");
const notice = "/* Generated from frontend/ by `npm run build`. Do not edit. */";

const { outputFiles = [] } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: { viewer: "src/index.js", styles: "styles/index.css", page: "styles/page.css" },
  outdir: "../hgivr_core/render/bundle",
  bundle: true,
  format: "iife",
  globalName: "hgivr",
  banner: { js: notice, css: notice },
  footer: { js: `/* This file includes part of the npm package diff:\n\n${diffLicense}*/` },
  write: !flags.check,
});

for (const { path, text } of outputFiles) {
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date; run \`npm run build\` in frontend/.`);
    process.exitCode = 1;
  }
}
