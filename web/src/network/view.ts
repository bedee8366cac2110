// A view is what a link carries: the genes asked for, the filters, and what is selected.
// Links are kept in lab notes, so these fields keep their names and defaults.

import type { Query } from "../api";
import { conditionName } from "../format";
import { link } from "../route";
import type { Network } from "../types";

export const MOST_EDGES = 10_000;
export const MOST_GENES = 10_000;
const DEFAULT_NEIGHBOURS = 25;
const DEFAULT_EDGES = 5000;

export interface Filters {
  min_r: number | null;
  max_r: number | null;
  sign: "positive" | "negative" | null;
  max_q: number | null;
  max_rank: number | null;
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
  /** The annotation that plots go by. With null they choose, and with "" they take none. */
  by: string | null;
  /** Whether the last module has its panel while nothing is selected. */
  panel: boolean;
  /** Whether the overview is the map of the modules, where there are any. */
  map: boolean;
  /** What colours the map; null for each module's own colour. */
  trait: string | null;
}

export type Change = (change: Partial<View>, replace?: boolean) => void;

export const NO_FILTERS: Filters = {
  min_r: null,
  max_r: null,
  sign: null,
  max_q: null,
  max_rank: null,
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

export function filterWords({ min_r, max_r, sign, max_q, max_rank, condition }: Filters): string[] {
  return [
    min_r !== null && `|r| ≥ ${min_r}`,
    max_r !== null && `|r| ≤ ${max_r}`,
    sign !== null && (sign === "positive" ? "r > 0" : "r < 0"),
    max_q !== null && `q ≤ ${max_q}`,
    max_rank !== null && `rank ≤ ${max_rank}`,
    condition !== null && conditionName(condition),
  ].filter((words) => words !== false);
}

/** A score tells an edge's worth better than r does, so it decides wherever some must be left out. */
export const edgeQuery = (network: Network, filters: Filters): Query => ({
  ...filters,
  order: network.has_scores ? "score" : null,
});

export function including<Item>(items: Item[], ...more: Item[]): Item[] {
  return [...new Set([...items, ...more])];
}

export function without<Item>(items: Item[], ...unwanted: Item[]): Item[] {
  return items.filter((item) => !unwanted.includes(item));
}

export function grow(view: View, gene: string): Partial<View> {
  return {
    grown: including(view.grown, gene),
    hidden: without(view.hidden, gene),
    selected: [gene],
  };
}

export const showModule = (module: number): Partial<View> => ({
  ...OVERVIEW,
  modules: [module],
  panel: true,
});

/** The map has neither edges to filter nor genes to select. */
export function showsMap(network: Network, view: View): boolean {
  const plain = !isFiltered(view.filters) && view.selected.length + view.hidden.length === 0;
  return view.map && plain && isOverview(view) && Boolean(network.modules);
}

/** Enough of a digest to tell networks apart. */
const digestOf = (network: Network): string => network.digest.slice(0, 8);

/** A copy of a network has another id, and one that was computed anew has the same. */
export function isForAnother(network: Network, route: URLSearchParams): boolean {
  const digest = route.get("digest");
  return digest
    ? digest !== digestOf(network)
    : (route.get("network") ?? network.id) !== network.id;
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
      max_rank: within("max_rank", 1, Infinity),
      condition: route.get("condition"),
    },
    colour: oneOf("colour", "module", "sign"),
    labels: route.get("labels") !== "no",
    selected: all("select").slice(0, 2) as Selection,
    by: route.get("by"),
    panel: route.get("panel") !== "no",
    map: route.get("map") !== "no",
    trait: route.get("trait"),
  };
}

export function viewLink(network: Network, view: View): string {
  const fields = {
    network: network.id,
    digest: digestOf(network),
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
    panel: view.panel ? null : "no",
    map: view.map ? null : "no",
    trait: view.trait,
  };
  const route = new URLSearchParams();
  for (const [key, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (value !== null) route.append(key, String(value));
    }
  }
  return link(route);
}
