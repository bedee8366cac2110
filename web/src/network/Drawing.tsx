// The genes and edges of a view: loaded, laid out, drawn and exported.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { count, counted, geneLabel } from "../format";
import { useLoad } from "../hooks";
import { Legend, Problem } from "../widgets";
import { Canvas } from "./Canvas";
import type { ViewProps } from "./Controls";
import { emphasise } from "./emphasis";
import { useLayout } from "./layout";
import { loadSubgraph, type Subgraph } from "./load";
import { picture } from "./picture";
import { makeScene, type Position, type Scene } from "./scene";
import { type Format, pictureFormats } from "./Share";
import { edgeTable, geneTable, graphml } from "./tables";
import { type Colouring, contentOf, filterWords, grow, isFiltered, NO_FILTERS } from "./view";

interface DrawingState {
  scene?: Scene;
  positions: Position[];
  busy: boolean;
  error?: string;
  retry: () => void;
}

/** Loads nothing unless it is `wanted`. */
export function useDrawing(
  { network, view }: ViewProps,
  colouring: Colouring,
  wanted: boolean,
): DrawingState {
  const content = contentOf(view);
  const loaded = useLoad(
    async (signal) => (wanted ? loadSubgraph(network, content, signal) : undefined),
    [wanted && content, network.modules],
  );
  const { layout, error: layoutError } = useLayout(loaded.value);
  const error = loaded.error ?? layoutError;
  const subgraph = error || !loaded.value ? undefined : layout?.subgraph;
  const scene = useMemo(() => subgraph && makeScene(subgraph, colouring), [subgraph, colouring]);
  const busy = !error && (loaded.loading || subgraph !== loaded.value || !layout?.settled);
  return { scene, positions: layout?.positions ?? [], busy, error, retry: loaded.retry };
}

function summary({ nodes, edges, total, spread }: Subgraph): string {
  const some = `${count(edges.length)} of ${counted(total, "edge")}`;
  const cut = spread ? `${some}: each gene's strongest` : `the strongest ${some}`;
  return `${counted(nodes.length, "gene")}, ${edges.length < total ? cut : counted(total, "edge")}`;
}

export function drawingFormats(
  { network, view }: ViewProps,
  { scene, positions }: DrawingState,
): Format[] {
  if (!scene?.dots.length) return [];
  const { subgraph } = scene;
  const svg = (): string => {
    const emphasis = emphasise(scene, view.selected, view.labels);
    const selected = emphasis.selected.map((dot) => geneLabel(dot.gene)).join(" – ");
    const caption = [
      network.name,
      ...subgraph.content.modules.map((module) => `module ${module}`),
      subgraph.caption,
      summary(subgraph),
      ...filterWords(subgraph.content.filters),
      selected && `selected: ${selected}`,
    ];
    return picture(scene, positions, emphasis, caption.filter(Boolean).join(" · "));
  };
  return [
    ...pictureFormats(svg),
    ["Table of edges (TSV)", "edges.tsv", () => edgeTable(subgraph)],
    ["Table of genes (TSV)", "genes.tsv", () => geneTable(subgraph.genes)],
    ["GraphML", "graphml", () => graphml(subgraph, positions)],
  ];
}

export function Drawing({
  network,
  view,
  change,
  state,
}: ViewProps & { state: DrawingState }): JSX.Element {
  const { scene, positions, busy, error, retry } = state;
  const unknown = scene?.subgraph.unknown.join(", ");
  const reset = isFiltered(view.filters) && (
    <button onClick={() => change({ filters: NO_FILTERS })}>Reset the filters</button>
  );
  return (
    <>
      {scene && (
        <>
          <Canvas
            scene={scene}
            positions={positions}
            selected={view.selected}
            labels={view.labels}
            onSelect={(selected) => change({ selected }, true)}
            onGrow={(gene) => change(grow(view, gene))}
          />
          <div class="caption">
            <p role="status">
              {scene.subgraph.caption && <b>{scene.subgraph.caption}</b>}
              <span class="summary">{summary(scene.subgraph)}</span>
            </p>
            <Problem cause={unknown && `Not in this network: ${unknown}`} />
          </div>
          <Legend entries={scene.legend} />
        </>
      )}
      {error && (
        <div class="centre">
          <Problem cause={error} onRetry={retry} />
          {reset}
        </div>
      )}
      {!busy && scene?.dots.length === 0 && (
        <div class="centre">
          <p>
            {network.edges === 0 ? "This network has no edges." : "No edge is left in this view."}
          </p>
          {reset}
        </div>
      )}
    </>
  );
}
