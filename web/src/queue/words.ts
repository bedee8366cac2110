// The form's names for a command's options, also within what the command says.

import type { Kind, OptionList } from "../types";

export const KIND_NAMES: Record<Kind, string> = {
  network: "Tested network",
  similarity: "Correlations only",
};

/** The options that most runs need. */
export const MAIN_OPTIONS = ["edges", "corrmethod", "clusmethod", "mincorr", "max-q", "minsamp"];

/** Where a flag's own words are not plain. */
const LABELS: Record<string, string> = {
  input: "Expression matrix",
  amx: "Sample annotations",
  corrmethod: "Correlation",
  clusmethod: "Split samples into modes",
  mincorr: "Least |r|",
  maxcorr: "Greatest |r|",
  "max-q": "False discovery rate",
  minsamp: "Fewest samples",
  minexpr: "Least value",
  maxexpr: "Greatest value",
  minclus: "Fewest clusters",
  maxclus: "Most clusters",
  crit: "Criterion for clusters",
  preout: "Remove outliers first",
  postout: "Remove outliers in clusters",
  "top-k": "Neighbours of a gene",
  "feat-tests": "Annotations to test",
  "feat-types": "Types of annotations",
  "id-column": "Column of names",
  cpm: "Counts per million",
  kstest: "Test the samples' distributions",
  "fdr-method": "Method for q-values",
  "gene-info": "Gene symbols",
  "replicate-amx": "Replicate's annotations",
  bsize: "Pairs in a chunk",
  isa: "Instruction set",
};

export function labelOf(name: string): string {
  const words = name.replace(/^amx-/, "annotations' ").replace(/-/g, " ");
  return LABELS[name] ?? words.replace(/^./, (letter) => letter.toUpperCase());
}

export function inputLabel(key: string): string {
  return labelOf({ matrix: "input", annotations: "amx" }[key] ?? key.replace(/_/g, "-"));
}

const FLAG = /(?<![\w-])--([a-z][a-z0-9-]*)(?:[ =]([\w.-]*\w))?/g;

export const flagsIn = (message = ""): string[] =>
  [...message.matchAll(FLAG)].map(([, name]) => name ?? "");

/** Names controls in place of flags, and files without the server's folders. */
export function inFormWords(message: string, { items, files }: OptionList): string {
  const keys = ["network", ...files.map(({ key }) => key)].join("|");
  return message
    .replace(new RegExp(`(^|[\\s('"])(?:networks/\\w+/)?(?:${keys})/`, "g"), "$1")
    .replace(FLAG, (flag: string, name: string, next?: string) => {
      const option = items.find((each) => each.name === name);
      if (!option && !files.some((each) => each.name === name)) return flag;
      const isValue = next && (option?.choices.includes(next) || /^-?\d/.test(next));
      if (isValue) return `“${labelOf(name)}: ${next}”`;
      return `“${labelOf(name)}”${next ? ` ${next}` : ""}`;
    });
}
