// Turns a view's content into genes and the edges among them.

import { ApiError, call, type Query } from "../api";
import { count } from "../format";
import type { Gene, Graph, Network, Page } from "../types";
import { type Content, edgeQuery, isFiltered, isOverview, MOST_GENES, without } from "./view";

const WHOLE_GENES = 1500;
const OVERVIEW_MODULES = 12;
const OVERVIEW_MODULE_GENES = 28;
const OVERVIEW_HUBS = 200;
/** Filters leave few edges among a few hubs, so a filtered overview looks much wider. */
const FILTERED_HUBS = 5000;

export interface Subgraph extends Graph {
  /** Says how the genes were chosen, where the user did not choose them all. */
  caption: string | null;
  content: Content;
  /** Whether the edges, if they are not all, are each gene's strongest. */
  spread: boolean;
  /** The genes that were chosen, also those that a filter left with no edge to draw. */
  genes: Gene[];
}

interface Choice {
  names: string[];
  caption: string | null;
}

const namesOf = (genes: Gene[]): string[] => genes.map((gene) => gene.name);

function hubs(network: Network, query: Query, signal: AbortSignal): Promise<Page<Gene>> {
  return call(["networks", network.id, "genes"], { query, signal });
}

async function overview(network: Network, content: Content, signal: AbortSignal): Promise<Choice> {
  const whole = network.linked_genes <= WHOLE_GENES;
  const wide = whole || isFiltered(content.filters);
  if (wide || !network.modules) {
    const limit = Math.min(network.linked_genes, wide ? FILTERED_HUBS : OVERVIEW_HUBS);
    const { items } = await hubs(network, { limit }, signal);
    const caption =
      limit === network.linked_genes
        ? "The whole network"
        : `Among the ${count(limit)} best-connected genes`;
    return { names: namesOf(items), caption };
  }
  const modules = Math.min(network.modules, OVERVIEW_MODULES);
  // Even as cliques, this many genes of each module have no more edges than the view takes.
  const limit = Math.max(
    OVERVIEW_MODULE_GENES,
    Math.floor(Math.sqrt((2 * content.edges) / modules)),
  );
  const pages = await Promise.all(
    Array.from({ length: modules }, (_, index) =>
      hubs(network, { module: index + 1, limit }, signal),
    ),
  );
  return {
    names: pages.flatMap((page) => namesOf(page.items)),
    caption:
      modules < network.modules ? `Hubs of the ${modules} largest modules` : "Hubs of each module",
  };
}

async function neighbours(
  network: Network,
  content: Content,
  gene: string,
  signal: AbortSignal,
): Promise<string[]> {
  const query = { gene, limit: content.neighbours, ...edgeQuery(network, content.filters) };
  try {
    return namesOf(
      (await call<Graph>(["networks", network.id, "neighbours"], { query, signal })).nodes,
    );
  } catch (error) {
    // The subgraph will list it as unknown, and the rest of the view can still be shown.
    if (error instanceof ApiError && error.status === 404) return [];
    throw error;
  }
}

async function chosen(network: Network, content: Content, signal: AbortSignal): Promise<Choice> {
  const [around, modules] = await Promise.all([
    Promise.all(content.grown.map((gene) => neighbours(network, content, gene, signal))),
    Promise.all(
      content.modules.map((module) => hubs(network, { module, limit: MOST_GENES }, signal)),
    ),
  ]);
  const members = modules.flatMap((page) => namesOf(page.items));
  const cut = modules.some((page) => page.total > page.items.length);
  return {
    names: [...content.grown, ...content.listed, ...around.flat(), ...members],
    caption: cut ? `At most ${count(MOST_GENES)} hubs of a module` : null,
  };
}

export async function loadSubgraph(
  network: Network,
  content: Content,
  signal: AbortSignal,
): Promise<Subgraph> {
  const { names, caption } = await (isOverview(content) ? overview : chosen)(
    network,
    content,
    signal,
  );
  const genes = new Set(names);
  for (const gene of content.hidden) genes.delete(gene);
  if (genes.size > MOST_GENES) {
    throw new Error(
      `A view holds at most ${MOST_GENES} genes. Take fewer neighbours, or remove some genes.`,
    );
  }
  const filtered = isFiltered(content.filters);
  const spread = !(filtered && isOverview(content));
  const centres = content.grown.filter((gene) => genes.has(gene));
  const graph = await call<Graph>(["networks", network.id, "subgraph"], {
    query: { limit: content.edges, ...edgeQuery(network, content.filters) },
    body: { genes: without([...genes], ...centres), ...(spread && { centres }) },
    signal,
  });
  const shown = new Set([...content.grown, ...content.listed]);
  for (const edge of graph.edges) shown.add(edge.source).add(edge.target);
  const nodes = graph.nodes.filter((gene) => !filtered || shown.has(gene.name));
  return { ...graph, nodes, genes: spread ? graph.nodes : nodes, caption, content, spread };
}
