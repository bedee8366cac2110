// Finds the genes in a list as people paste it: from a column, a script or a sentence.

import { call } from "../api";
import type { Gene, Page } from "../types";

const PAGE = 10_000;
/** A name may hold a comma or a space, so text is split only as far as it stays unknown. */
const SEPARATORS = [/[\r\n\t]+/, /[,;|]+/, /\s+/];
const WRAPPING = /^(?:c\(|[\s"'`‘’“”[{(])+|[\s"'`‘’“”\]}),;.]+$/g;

export interface GeneList {
  genes: string[];
  unknown: string[];
}

export const looksLikeList = (text: string): boolean => /\S[\s,;|]+\S|["'‘“]/.test(text);

const folded = (text: string): string => text.normalize().toUpperCase();

/** Exact names come first, and then exact symbols; one symbol may stand for several genes. */
function makeFinder(genes: Gene[]): (text: string) => string[] | undefined {
  const index = (key: (gene: Gene) => string | null): Map<string | null, string[]> => {
    const found = new Map<string | null, string[]>();
    for (const gene of genes) {
      const names = found.get(key(gene)) ?? [];
      names.push(gene.name);
      found.set(key(gene), names);
    }
    return found;
  };
  const names = index(({ name }) => name);
  const symbols = index(({ symbol }) => symbol);
  const foldedNames = index(({ name }) => folded(name));
  const foldedSymbols = index(({ symbol }) => symbol && folded(symbol));
  return (text) =>
    names.get(text) ??
    symbols.get(text) ??
    foldedNames.get(folded(text)) ??
    foldedSymbols.get(folded(text));
}

async function allGenes(network: string): Promise<Gene[]> {
  const genes: Gene[] = [];
  for (let total = 1; genes.length < total;) {
    const query = { offset: genes.length, limit: PAGE };
    const page = await call<Page<Gene>>(["networks", network, "genes"], { query });
    genes.push(...page.items);
    total = page.total;
  }
  return genes;
}

export async function readList(network: string, text: string): Promise<GeneList> {
  const find = makeFinder(await allGenes(network));
  const list: GeneList = { genes: [], unknown: [] };
  const read = (part: string, depth: number): void => {
    const bare = part.replace(WRAPPING, "");
    const unquoted = part
      .trim()
      .replace(/^(["'])(.*)\1$/s, "$2")
      .replace(/""/g, '"');
    const found = find(part.trim()) ?? find(unquoted) ?? find(bare);
    const separator = SEPARATORS[depth];
    if (found) list.genes.push(...found);
    else if (separator) part.split(separator).forEach((piece) => read(piece, depth + 1));
    else if (bare) list.unknown.push(bare);
  };
  read(text, 0);
  return list;
}
