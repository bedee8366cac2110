// Writes the explorer's files, and the licences of the libraries in them, into one flat folder.
// usage: node bundle.js FOLDER
import { build } from "esbuild";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL(".", import.meta.url));
const outdir = resolve(process.argv[2]);

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { app: "src/main.tsx", layout: "src/network/layout.worker.ts" },
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  target: "es2022",
  legalComments: "none",
  banner: { js: "/* kincc: GPL-3.0-or-later. For the libraries, see licenses.txt. */" },
  logLevel: "warning",
});

function licence(folder) {
  const path = join(root, folder);
  const { name, version } = JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
  const file = readdirSync(path).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version}\n\n${readFileSync(join(path, file), "utf8").trim()}\n`;
}

const libraries = Object.values(metafile.outputs)
  .flatMap((output) => Object.keys(output.inputs))
  .flatMap((input) => input.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const licences = [...new Set(libraries)].sort().map(licence);
writeFileSync(join(outdir, "licenses.txt"), licences.join(`\n${"-".repeat(72)}\n\n`));
cpSync(join(root, "static"), outdir, { recursive: true });
