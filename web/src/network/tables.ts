// A subgraph as tables and as GraphML.

import { type Cell, table, xml } from "../save";
import type { Edge, Gene, Graph } from "../types";
import type { Position } from "./scene";

const EDGE_COLUMNS: [name: string, type: string, get: (edge: Edge) => Cell][] = [
  ["r", "double", (edge) => edge.r],
  ["q", "double", (edge) => edge.q],
  ["cluster", "int", (edge) => edge.cluster],
  ["clusters", "int", (edge) => edge.clusters],
  ["size", "int", (edge) => edge.size],
  ["conditions", "string", (edge) => edge.conditions.join("; ") || null],
  ["score", "double", (edge) => edge.score],
  ["rank", "int", (edge) => edge.rank],
];

export function edgeTable({ edges }: Graph): string {
  return table([
    ["source", "target", ...EDGE_COLUMNS.map(([name]) => name)],
    ...edges.map((edge) => [
      edge.source,
      edge.target,
      ...EDGE_COLUMNS.map(([, , get]) => get(edge)),
    ]),
  ]);
}

export function geneTable(genes: Gene[]): string {
  return table([
    ["gene", "degree", "module", "symbol"],
    ...genes.map((gene) => [gene.name, gene.degree, gene.module, gene.symbol]),
  ]);
}

function key(owner: string, name: string, type: string): string {
  return `<key id="${name}" for="${owner}" attr.name="${name}" attr.type="${type}"/>`;
}

function data(name: string, value: Cell): string {
  return value === null ? "" : `<data key="${name}">${xml(String(value))}</data>`;
}

export function graphml({ nodes, edges }: Graph, positions: Position[]): string {
  const nodeKeys = {
    name: "string",
    symbol: "string",
    degree: "int",
    module: "int",
    x: "double",
    y: "double",
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
    ...Object.entries(nodeKeys).map(([name, type]) => key("node", name, type)),
    ...EDGE_COLUMNS.map(([name, type]) => key("edge", name, type)),
    '<graph edgedefault="undirected">',
    ...nodes.map(({ name, symbol, degree, module }, index) => {
      const values = Object.entries({ name, symbol, degree, module, ...positions[index] });
      return `<node id="${xml(name)}">${values.map(([field, value]) => data(field, value)).join("")}</node>`;
    }),
    ...edges.map((edge) => {
      const values = EDGE_COLUMNS.map(([name, , get]) => data(name, get(edge)));
      return `<edge source="${xml(edge.source)}" target="${xml(edge.target)}">${values.join("")}</edge>`;
    }),
    "</graph>",
    "</graphml>\n",
  ].join("\n");
}
