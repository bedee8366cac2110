// Lints Python files and checks their format, with Ruff's own WebAssembly build.
// usage: node ruff.js SETTINGS_JSON check|fix FILE...     ("fix" formats the files first)
"use strict";
const fs = require("node:fs");
const { Workspace, PositionEncoding } = require("@astral-sh/ruff-wasm-nodejs");

const [settings, mode, ...files] = process.argv.slice(2);
const ruff = new Workspace(JSON.parse(settings), PositionEncoding.Utf32);

function complain(message) {
  console.error(message);
  process.exitCode = 1;
}

function sortImports(text) {
  const edit = ruff.check(text).find(({ code }) => code === "I001")?.fix.edits[0];
  if (!edit || edit.location.column !== 1 || edit.end_location.column !== 1) return text;
  const lines = text.split(/(?<=\n)/);
  lines.splice(edit.location.row - 1, edit.end_location.row - edit.location.row, edit.content);
  return lines.join("");
}

function format(file, text) {
  const formatted = ruff.format(mode === "fix" ? sortImports(text) : text);
  if (formatted === text) return text;
  if (mode === "fix") {
    fs.writeFileSync(file, formatted);
    return formatted;
  }
  complain(`${file}: not formatted; run .ci/lint --fix ${file}`);
  return text;
}

for (const file of files) {
  let text = fs.readFileSync(file, "utf8");
  try {
    text = format(file, text);
  } catch (error) {
    complain(`${file}: ${error.message}`);
  }
  for (const { code, message, start_location: at } of ruff.check(text)) {
    complain(`${file}:${at.row}:${at.column}: ${code} ${message}`);
  }
}
