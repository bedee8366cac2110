// How a subgraph looks, for the screen and for exported pictures alike.

import {
  BOTH_SIGNS,
  DISTINCT_COLOURS,
  type LegendEntry,
  moduleColour,
  NEGATIVE,
  NEUTRAL,
  paler,
  POSITIVE,
} from "../colours";
import { geneLabel, shortened } from "../format";
import type { Edge, Gene } from "../types";
import type { Subgraph } from "./load";
import type { Colouring } from "./view";

export interface Position {
  x: number;
  y: number;
}

export interface Dot {
  gene: Gene;
  /** Graph libraries keep keys in plain objects, where a name such as __proto__ is unsafe. */
  index: number;
  label: string;
  radius: number;
  colour: string;
  asked: boolean;
  bold: boolean;
}

/** One line stands for all the edges of a pair, which has one for each correlated cluster. */
export interface Line {
  from: Dot;
  to: Dot;
  edges: Edge[];
  width: number;
  colour: string;
  strongColour: string;
}

export interface Scene {
  subgraph: Subgraph;
  dots: Dot[];
  lines: Line[];
  legend: LegendEntry[];
}

const MOST_BOLD = 30;
const MOST_LETTERS = 29;
const SIGN_DOT = "#56657a";
const SIGNS: LegendEntry[] = [
  { label: "r > 0", colour: POSITIVE, shape: "line" },
  { label: "r < 0", colour: NEGATIVE, shape: "line" },
  { label: "Both, in different clusters", colour: BOTH_SIGNS, shape: "line" },
];

const strength = (edges: Edge[]): number =>
  Math.max(...edges.map((edge) => Math.abs(edge.score ?? edge.r)));

function signColour(edges: Edge[]): string {
  if (edges.every((edge) => edge.r >= 0)) return POSITIVE;
  return edges.every((edge) => edge.r < 0) ? NEGATIVE : BOTH_SIGNS;
}

function moduleLegend(genes: Gene[]): LegendEntry[] {
  const sizes = new Map<number, number>();
  for (const module of genes.flatMap((gene) => gene.module ?? []))
    sizes.set(module, (sizes.get(module) ?? 0) + 1);
  // Those with the most genes in view.
  const entries = [...sizes]
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .slice(0, DISTINCT_COLOURS)
    .sort((a, b) => a[0] - b[0])
    .map(([module]) => ({ label: `Module ${module}`, colour: moduleColour(module) }));
  if (sizes.size > entries.length) {
    entries.push({ label: `and ${sizes.size - entries.length} more`, colour: "transparent" });
  }
  if (genes.some((gene) => gene.module === null))
    entries.push({ label: "No module", colour: NEUTRAL });
  return entries;
}

function makeDots({ nodes, content }: Subgraph, colouring: Colouring): Dot[] {
  const asked = new Set([...content.grown, ...content.listed]);
  const mostEdges = Math.max(1, ...nodes.map((gene) => gene.degree));
  const largest = Math.min(10, Math.max(3.5, 110 / Math.sqrt(nodes.length)));
  const labels = shortened(nodes.map(geneLabel), MOST_LETTERS);
  return nodes.map((gene, index) => ({
    gene,
    index,
    label: labels[index] ?? gene.name,
    radius: largest * (0.4 + 0.6 * Math.sqrt(gene.degree / mostEdges)),
    colour: colouring === "module" ? moduleColour(gene.module) : SIGN_DOT,
    asked: asked.has(gene.name),
    bold: asked.has(gene.name) && asked.size <= MOST_BOLD,
  }));
}

function makeLines(edges: Edge[], dots: Dot[], colouring: Colouring): Line[] {
  const byName = new Map(dots.map((dot) => [dot.gene.name, dot]));
  const pairs = new Map<number, Pick<Line, "from" | "to" | "edges">>();
  for (const edge of edges) {
    const from = byName.get(edge.source);
    const to = byName.get(edge.target);
    if (!from || !to) continue;
    const key = from.index * dots.length + to.index;
    pairs.set(key, { from, to, edges: [...(pairs.get(key)?.edges ?? []), edge] });
  }
  const weakestFirst = [...pairs.values()].sort((a, b) => strength(a.edges) - strength(b.edges));
  const degrees = new Map<Dot, number>();
  for (const dot of weakestFirst.flatMap(({ from, to }) => [from, to]))
    degrees.set(dot, (degrees.get(dot) ?? 0) + 1);
  return weakestFirst.map((pair, rank) => {
    // Lines in a thicket are thin and pale; a lone one must still be seen.
    const around = (degrees.get(pair.from) ?? 1) * (degrees.get(pair.to) ?? 1);
    const crowding = Math.min(1, Math.log10(around * pairs.size) / 6.5);
    const share = (rank + 1) / pairs.size;
    const within = pair.from.gene.module === pair.to.gene.module ? pair.from.colour : NEUTRAL;
    const strongColour = colouring === "sign" ? signColour(pair.edges) : within;
    return {
      ...pair,
      width: (0.7 + 0.9 * share ** 2) * (2.1 - 1.5 * crowding),
      colour: paler(strongColour, 0.25 + 0.55 * crowding - 0.2 * share ** 2),
      strongColour,
    };
  });
}

export function makeScene(subgraph: Subgraph, colouring: Colouring): Scene {
  const dots = makeDots(subgraph, colouring);
  const lines = makeLines(subgraph.edges, dots, colouring);
  const legend =
    colouring === "module"
      ? moduleLegend(subgraph.nodes)
      : SIGNS.filter(({ colour }) => lines.some((line) => line.strongColour === colour));
  return { subgraph, dots, lines, legend };
}
