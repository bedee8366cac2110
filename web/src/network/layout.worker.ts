// The force-directed layout, which runs beside the page so that the page stays responsive.

import {
  forceCollide,
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from "d3-force";

export interface LayoutRequest {
  /** Those that have a position start from it. */
  nodes: { x?: number; y?: number; group: number | null }[];
  links: { source: number; target: number; strength: number }[];
}

export interface LayoutAnswer {
  positions: { x: number; y: number }[];
  settled: boolean;
}

type Node = SimulationNodeDatum & LayoutRequest["nodes"][number];

const TICKS = 200;
const REPORT_MS = 150;

/** Starts each group in a place of its own, so that groups need not pass through each other. */
function place(nodes: Node[]): void {
  const turn = Math.PI * (3 - Math.sqrt(5));
  const groups = [...new Set(nodes.map((node) => node.group))];
  const spacing = 25 * Math.sqrt(nodes.length / groups.length);
  nodes.forEach((node, index) => {
    const group = groups.indexOf(node.group);
    const far = spacing * Math.sqrt(group + 0.5);
    const near = 0.4 * spacing * Math.sqrt((index + 0.5) / nodes.length);
    node.x = far * Math.cos(group * turn) + near * Math.cos(index * turn);
    node.y = far * Math.sin(group * turn) + near * Math.sin(index * turn);
  });
}

function placeNewcomers(nodes: Node[], links: LayoutRequest["links"]): void {
  for (const { source, target } of links) {
    for (const [index, other] of [
      [source, target],
      [target, source],
    ] as const) {
      const node = nodes[index];
      const { x, y } = nodes[other] ?? {};
      if (!node || node.x !== undefined || x === undefined || y === undefined) continue;
      node.x = x + 20 * Math.cos(index);
      node.y = y + 20 * Math.sin(index);
    }
  }
}

function layOut({ nodes, links }: { nodes: Node[]; links: LayoutRequest["links"] }): void {
  const kept = nodes.filter((node) => node.x !== undefined).length;
  if (kept === 0) place(nodes);
  else placeNewcomers(nodes, links);

  const degrees = nodes.map(() => 0);
  for (const { source, target } of links) {
    for (const end of [source, target]) degrees[end] = (degrees[end] ?? 0) + 1;
  }
  // Dividing by the degree keeps a clique, which modules nearly are, from shrinking to a point.
  const pulls = links.map(({ source, target, strength }) => {
    const across = nodes[source]?.group !== nodes[target]?.group;
    return ((across ? 0.2 : 1) * strength) / Math.min(degrees[source] ?? 1, degrees[target] ?? 1);
  });
  const simulation = forceSimulation(nodes)
    .stop()
    .alpha(kept > nodes.length / 2 ? 0.5 : 1)
    .alphaDecay(1 - 0.005 ** (1 / TICKS))
    .force(
      "links",
      forceLink(links)
        .distance(45)
        .strength((_, index) => pulls[index] ?? 0),
    )
    .force("charge", forceManyBody().strength(-110).theta(1.1))
    .force("apart", forceCollide(11))
    .force("x", forceX().strength(0.085))
    .force("y", forceY().strength(0.1));

  let reported = performance.now();
  for (let tick = 1; tick <= TICKS; tick++) {
    simulation.tick();
    if (tick < TICKS && performance.now() - reported < REPORT_MS) continue;
    const positions = nodes.map(({ x = 0, y = 0 }) => ({ x, y }));
    postMessage({ positions, settled: tick === TICKS } satisfies LayoutAnswer);
    reported = performance.now();
  }
}

onmessage = (event: MessageEvent<LayoutRequest>) => layOut(event.data);
