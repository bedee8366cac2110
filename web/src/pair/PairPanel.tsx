import type { JSX } from "preact";
import { call } from "../api";
import { counted } from "../format";
import { useLoad } from "../hooks";
import type { ViewProps } from "../network/Controls";
import type { Pair } from "../types";
import { Failure, Panel, Select, Waiting } from "../widgets";
import { Clusters } from "./Clusters";
import { Scatter } from "./Scatter";

export function PairPanel({
  network,
  view,
  change,
  x,
  y,
}: ViewProps & { x: string; y: string }): JSX.Element {
  const loaded = useLoad(
    (signal) => call<Pair>(["networks", network.id, "pair"], { query: { x, y }, signal }),
    [x, y],
  );
  const pair = loaded.value;
  const gene = (name: string, symbol?: string | null): JSX.Element => (
    <button class="link" title={name} onClick={() => change({ selected: [name] })}>
      {symbol ?? name}
    </button>
  );
  const annotation = pair?.annotations.find(({ name }) => name === view.by);
  const missing = pair?.points.filter((point) => point.x === null || point.y === null).length ?? 0;
  return (
    <Panel
      title={
        <>
          {gene(pair?.x ?? x, pair?.x_symbol)} – {gene(pair?.y ?? y, pair?.y_symbol)}
        </>
      }
      onClose={() => change({ selected: [] }, true)}
    >
      <Failure of={loaded} />
      {!pair && !loaded.error && <Waiting>Reading the samples…</Waiting>}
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
          <Scatter pair={pair} by={annotation} />
          {missing > 0 && (
            <p class="hint">Not shown: {counted(missing, "sample")} with a missing value.</p>
          )}
          <Clusters clusters={pair.clusters} coloured={!annotation} />
          {network.has_scores && !pair.clusters[0]?.is_edge && (
            <p class="hint">
              Over all samples, only a gene's nearest partners by score are edges, however high
              another's r is.
            </p>
          )}
        </>
      )}
    </Panel>
  );
}
