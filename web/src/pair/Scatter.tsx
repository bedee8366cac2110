import type { JSX } from "preact";
import { clusterColour, INK, MUTED, NEUTRAL } from "../colours";
import { geneLabel, stored } from "../format";
import { type Groups, groupsOf } from "../plot/groups";
import { Plot, trend } from "../plot/Plot";
import { table } from "../save";
import type { Annotation, Pair } from "../types";

function byCluster({ points, clusters }: Pair): Groups {
  const split = clusters.filter(({ cluster }) => cluster > 0);
  if (split.length === 0)
    return { title: null, colours: points.map(() => clusterColour(1)), labels: [], legend: [] };
  return {
    title: null,
    colours: points.map((point) => clusterColour(point.cluster)),
    labels: points.map((point) =>
      point.cluster === null ? "No cluster" : `Cluster ${point.cluster}`,
    ),
    legend: split.map(({ cluster }) => ({
      label: `Cluster ${cluster}`,
      colour: clusterColour(cluster),
    })),
  };
}

function pointTable({ x, y, points, annotations }: Pair): string {
  return table([
    ["sample", x, y, "cluster", "status", ...annotations.map(({ name }) => name)],
    ...points.map((point, index) => [
      point.sample,
      point.x,
      point.y,
      point.cluster,
      point.status,
      ...annotations.map(({ values }) => values[index] ?? null),
    ]),
  ]);
}

const title = (name: string, symbol: string | null): string =>
  geneLabel({ name, symbol }) === name ? name : `${symbol ?? ""} (${name})`;

export function Scatter({ pair, by }: { pair: Pair; by?: Annotation }): JSX.Element {
  const groups = by ? groupsOf(by) : byCluster(pair);
  const marks = pair.points.flatMap(({ x, y, sample, status, cluster, in_whole }, index) => {
    if (x === null || y === null) return [];
    const hollow = status !== "used";
    const values = `${stored(x)}, ${stored(y)}${hollow ? ` (${status})` : ""}`;
    const colour = groups.colours[index] ?? NEUTRAL;
    return {
      x,
      y,
      cluster,
      in_whole,
      hollow,
      colour,
      title: [sample, groups.labels[index] ?? [], values].flat().join("\n"),
    };
  });
  const legend = [...groups.legend];
  const isBoth = pair.clusters.length > 1 && pair.clusters[0]?.cluster === 0;
  if (marks.some(({ hollow }) => hollow))
    legend.push({
      label: isBoth ? "Left out of the clusters" : "Left out of r",
      colour: NEUTRAL,
      shape: "ring",
    });
  const segments = pair.clusters
    .filter(({ is_edge }) => is_edge)
    .flatMap(({ cluster }) =>
      cluster === 0
        ? trend(
            marks.filter((mark) => mark.in_whole),
            isBoth ? MUTED : INK,
          ).map((line) => ({ ...line, dashed: isBoth }))
        : trend(
            marks.filter((mark) => mark.cluster === cluster && !mark.hollow),
            by ? INK : clusterColour(cluster),
          ),
    );
  return (
    <Plot
      name="Scatter plot"
      titles={[title(pair.x, pair.x_symbol), title(pair.y, pair.y_symbol)]}
      marks={marks}
      segments={segments}
      legend={legend}
      legendTitle={groups.title}
      height={280}
      stem={`${pair.x}-${pair.y}`}
      table={() => pointTable(pair)}
    />
  );
}
