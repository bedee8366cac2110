// A view is what a link carries: the genes asked for, the filters, and what is selected.
// Links are kept in lab notes, so these fields keep their names and defaults.

import type { Query } from "../api";
import { conditionName } from "../format";
import { link } from "../route";

export const MOST_EDGES = 10_000;
export const MOST_GENES = 10_000;
const DEFAULT_NEIGHBOURS = 25;
const DEFAULT_EDGES = 5000;

export interface Filters {
  min_r: number | null;
  max_r: number | null;
  sign: "positive" | "negative" | null;
  max_q: number | null;
  condition: string | null;
}

/** What decides which genes and edges are loaded. */
export interface Content {
  /** Genes shown with their neighbours. */
  grown: string[];
  /** Genes shown by themselves. */
  listed: string[];
  hidden: string[];
  modules: number[];
  neighbours: number;
  edges: number;
  filters: Filters;
}

export type Colouring = "module" | "sign";
export type Selection = [] | [gene: string] | [x: string, y: string];

export interface View extends Content {
  colour: Colouring | null;
  labels: boolean;
  selected: Selection;
  /** The annotation that colours the scatter plot; null for clusters. */
  by: string | null;
}

export type Change = (change: Partial<View>, replace?: boolean) => void;

export const NO_FILTERS: Filters = {
  min_r: null,
  max_r: null,
  sign: null,
  max_q: null,
  condition: null,
};
export const OVERVIEW: Partial<View> = {
  grown: [],
  listed: [],
  hidden: [],
  modules: [],
  selected: [],
};

export function contentOf({
  grown,
  listed,
  hidden,
  modules,
  neighbours,
  edges,
  filters,
}: View): Content {
  return { grown, listed, hidden, modules, neighbours, edges, filters };
}

export function isOverview({ grown, listed, modules }: Content): boolean {
  return grown.length + listed.length + modules.length === 0;
}

export function isFiltered(filters: Filters): boolean {
  return Object.values(filters).some((value) => value !== null);
}

export function filterWords({ min_r, max_r, sign, max_q, condition }: Filters): string[] {
  return [
    min_r !== null && `|r| ≥ ${min_r}`,
    max_r !== null && `|r| ≤ ${max_r}`,
    sign !== null && (sign === "positive" ? "r > 0" : "r < 0"),
    max_q !== null && `q ≤ ${max_q}`,
    condition !== null && conditionName(condition),
  ].filter((words) => words !== false);
}

export const filterQuery = (filters: Filters): Query => ({ ...filters });

export function including<Item>(items: Item[], ...more: Item[]): Item[] {
  return [...new Set([...items, ...more])];
}

export function without<Item>(items: Item[], item: Item): Item[] {
  return items.filter((other) => other !== item);
}

export function grow(view: View, gene: string): Partial<View> {
  return {
    grown: including(view.grown, gene),
    hidden: without(view.hidden, gene),
    selected: [gene],
  };
}

export function parseView(route: URLSearchParams): View {
  const all = (key: string): string[] => including(route.getAll(key));
  const within = (key: string, least: number, most: number): number | null => {
    const value = parseFloat(route.get(key) ?? "");
    return value >= least && value <= most ? value : null;
  };
  const oneOf = <Word extends string>(key: string, ...words: Word[]): Word | null =>
    words.find((word) => word === route.get(key)) ?? null;
  return {
    grown: all("gene"),
    listed: all("list"),
    hidden: all("hide"),
    modules: all("module")
      .map(Number)
      .filter((module) => Number.isInteger(module) && module > 0),
    neighbours: Math.floor(within("neighbours", 1, MOST_EDGES) ?? DEFAULT_NEIGHBOURS),
    edges: Math.floor(within("edges", 1, MOST_EDGES) ?? DEFAULT_EDGES),
    filters: {
      min_r: within("min_r", 0, 1),
      max_r: within("max_r", 0, 1),
      sign: oneOf("sign", "positive", "negative"),
      max_q: within("max_q", 0, 1),
      condition: route.get("condition"),
    },
    colour: oneOf("colour", "module", "sign"),
    labels: route.get("labels") !== "no",
    selected: all("select").slice(0, 2) as Selection,
    by: route.get("by"),
  };
}

export function viewLink(network: string, view: View): string {
  const fields = {
    network,
    gene: view.grown,
    list: view.listed,
    hide: view.hidden,
    module: view.modules,
    neighbours: view.neighbours === DEFAULT_NEIGHBOURS ? null : view.neighbours,
    edges: view.edges === DEFAULT_EDGES ? null : view.edges,
    ...view.filters,
    colour: view.colour,
    labels: view.labels ? null : "no",
    select: view.selected,
    by: view.by,
  };
  const route = new URLSearchParams();
  for (const [key, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (value !== null) route.append(key, String(value));
    }
  }
  return link(route);
}
