import { useEffect, useRef, useState } from "preact/hooks";
import type { LayoutAnswer, LayoutRequest } from "./layout.worker";
import type { Subgraph } from "./load";
import type { Position } from "./scene";

export interface Layout {
  subgraph: Subgraph;
  /** In the order of the subgraph's genes. Dragging a gene changes its entry. */
  positions: Position[];
  settled: boolean;
}

function request({ nodes, edges }: Subgraph, previous?: Layout): LayoutRequest {
  const known = new Map(
    previous?.subgraph.nodes.map((gene, index) => [gene.name, previous.positions[index]]),
  );
  const indices = new Map(nodes.map((gene, index) => [gene.name, index]));
  // Old positions help the eye only where a good part of the view stays.
  if (nodes.filter((gene) => known.has(gene.name)).length < nodes.length / 3) known.clear();
  return {
    nodes: nodes.map((gene) => ({ ...known.get(gene.name), group: gene.module })),
    links: edges.map((edge) => ({
      source: indices.get(edge.source) ?? 0,
      target: indices.get(edge.target) ?? 0,
      strength: Math.abs(edge.r),
    })),
  };
}

/** The latest layout, which is the previous subgraph's until the worker first reports. */
export function useLayout(subgraph?: Subgraph): { layout?: Layout; error?: string } {
  const [state, setState] = useState<{ layout?: Layout; error?: string }>({});
  const previous = useRef<Layout>(undefined);
  previous.current = state.layout;
  useEffect(() => {
    if (!subgraph) return;
    const worker = new Worker("assets/layout.js");
    let frame = 0;
    worker.onmessage = ({ data }: MessageEvent<LayoutAnswer>) => {
      // A slow screen skips steps, so as not to fall behind.
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => setState({ layout: { subgraph, ...data } }));
    };
    worker.onerror = () => setState({ error: "The layout could not be computed." });
    worker.postMessage(request(subgraph, previous.current));
    return () => {
      cancelAnimationFrame(frame);
      worker.terminate();
    };
  }, [subgraph]);
  return state;
}
