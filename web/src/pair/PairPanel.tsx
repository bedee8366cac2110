import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { call } from "../api";
import { correlation, count, counted, measure } from "../format";
import { useAction, useLoad } from "../hooks";
import type { ViewProps } from "../network/Controls";
import { save, table, toPng } from "../save";
import type { Pair } from "../types";
import { Panel, Problem, Select, Swatch, Waiting } from "../widgets";
import { clusterColour, groupsOf } from "./groups";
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

function Clusters({ pair, coloured }: { pair: Pair; coloured: boolean }): JSX.Element {
  const edges = pair.clusters.filter((cluster) => cluster.is_edge);
  const columns = Object.keys(edges[0]?.columns ?? {});
  return (
    <>
      <table class="clusters">
        <thead>
          <tr>
            <th>Cluster</th>
            <th class="number">Samples</th>
            <th class="number">r</th>
            <th />
          </tr>
        </thead>
        <tbody>
          {pair.clusters.map(({ cluster, size, r, is_edge }) => (
            <tr>
              <td>
                {coloured && <Swatch colour={clusterColour(cluster)} />}
                {cluster}
              </td>
              <td class="number">{count(size)}</td>
              <td class="number">{correlation(r)}</td>
              <td class="number">
                {is_edge ? <span class="badge done">edge</span> : <small>no edge</small>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {columns.length > 0 && (
        <details open={columns.length <= 8}>
          <summary>Tests</summary>
          <table>
            <thead>
              <tr>
                <th />
                {edges.map(({ cluster }) => (
                  <th class="number">Cluster {cluster}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {columns.map((name) => (
                <tr>
                  <td>{name}</td>
                  {edges.map((edge) => (
                    <td class="number">{measure(edge.columns[name] ?? null, 3)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </details>
      )}
    </>
  );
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
          <Clusters pair={pair} coloured={!annotation} />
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
