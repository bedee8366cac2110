import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { call } from "../api";
import { counted } from "../format";
import { useAction, useLoad } from "../hooks";
import type { ViewProps } from "../network/Controls";
import { save, table, toPng } from "../save";
import type { Pair } from "../types";
import { Panel, Problem, Select, Waiting } from "../widgets";
import { Clusters } from "./Clusters";
import { groupsOf } from "./groups";
import { Scatter } from "./Scatter";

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

export function PairPanel({
  network,
  view,
  change,
  x,
  y,
}: ViewProps & { x: string; y: string }): JSX.Element {
  const { value: pair, error } = useLoad(
    (signal) => call<Pair>(["networks", network.id, "pair"], { query: { x, y }, signal }),
    [x, y],
  );
  const svg = useRef<SVGSVGElement>(null);
  const saving = useAction();
  const markup = (): string =>
    svg.current ? new XMLSerializer().serializeToString(svg.current) : "";
  const gene = (name: string): JSX.Element => (
    <button class="link" onClick={() => change({ selected: [name] })}>
      {name}
    </button>
  );
  const annotation = pair?.annotations.find(({ name }) => name === view.by);
  const missing = pair?.points.filter((point) => point.x === null || point.y === null).length ?? 0;
  const stem = `${x}-${y}`;
  return (
    <Panel
      title={
        <>
          {gene(pair?.x ?? x)} – {gene(pair?.y ?? y)}
        </>
      }
      onClose={() => change({ selected: [] }, true)}
    >
      <Problem cause={error} />
      {!pair && !error && <Waiting>Reading the samples…</Waiting>}
      {pair && (
        <>
          {pair.annotations.length > 0 && (
            <Select
              label="Samples by"
              value={annotation?.name ?? null}
              choices={[
                [null, "Cluster"],
                ...pair.annotations.map(({ name }): [string, string] => [name, name]),
              ]}
              onChange={(by) => change({ by }, true)}
            />
          )}
          <Scatter
            pair={pair}
            groups={groupsOf(pair, annotation)}
            byCluster={!annotation}
            svg={svg}
          />
          {missing > 0 && (
            <p class="hint">Not shown: {counted(missing, "sample")} with a missing value.</p>
          )}
          <Clusters clusters={pair.clusters} coloured={!annotation} />
          <div class="row">
            <button
              onClick={() => saving.run(async () => save(await toPng(markup(), 4), stem, "png"))}
            >
              Save PNG
            </button>
            <button onClick={() => save(markup(), stem, "svg")}>Save SVG</button>
            <button onClick={() => save(pointTable(pair), stem, "tsv")}>Save values</button>
          </div>
          <Problem cause={saving.error} />
        </>
      )}
    </Panel>
  );
}
