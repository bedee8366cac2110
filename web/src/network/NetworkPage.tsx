import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { call } from "../api";
import { count, counted } from "../format";
import { useLoad, useTitle } from "../hooks";
import { PairPanel } from "../pair/PairPanel";
import { currentRoute, go, link } from "../route";
import type { Network } from "../types";
import { Header, Legend, Problem, Waiting } from "../widgets";
import { Canvas } from "./Canvas";
import { Chosen, DisplayControls, FilterControls } from "./Controls";
import { GenePanel } from "./GenePanel";
import { useLayout } from "./layout";
import { loadSubgraph, type Subgraph } from "./load";
import { Modules } from "./Modules";
import { makeScene } from "./scene";
import { Search } from "./Search";
import { ExportMenu, ShareMenu } from "./Share";
import {
  type Change,
  contentOf,
  filterWords,
  grow,
  including,
  isFiltered,
  NO_FILTERS,
  parseView,
  viewLink,
} from "./view";

interface Props {
  route: URLSearchParams;
  served: boolean;
}

function summary({ nodes, edges, total }: Subgraph): string {
  const shown =
    edges.length < total
      ? `the strongest ${count(edges.length)} of ${counted(total, "edge")}`
      : counted(total, "edge");
  return `${counted(nodes.length, "gene")}, ${shown}`;
}

function pictureCaption(subgraph: Subgraph): string {
  return [subgraph.caption ?? [], summary(subgraph), ...filterWords(subgraph.content.filters)]
    .flat()
    .join(" · ");
}

function describe(network: Network): string {
  const method = network.corrmethod.replace(/^./, (letter) => letter.toUpperCase());
  return [
    counted(network.genes, "gene"),
    counted(network.samples, "sample"),
    counted(network.edges, "edge"),
    network.clusmethod === "gmm" ? `${method} in each cluster` : method,
  ].join(" · ");
}

function unknownGenes({ unknown }: Subgraph): string | null {
  if (unknown.length === 0) return null;
  const more = unknown.length > 5 ? `, and ${count(unknown.length - 5)} more` : "";
  return `Not in this network: ${unknown.slice(0, 5).join(", ")}${more}`;
}

function Explorer({ opened, route, served }: Props & { opened: Network }): JSX.Element {
  const [network, setNetwork] = useState(opened);
  const view = useMemo(() => parseView(route), [route]);
  const change: Change = (changed, replace) =>
    go(viewLink(network.id, { ...parseView(currentRoute()), ...changed }), replace);
  const content = contentOf(view);
  const loaded = useLoad(
    (signal) => loadSubgraph(network, content, signal),
    [content, network.modules],
  );
  const { layout, error: layoutError } = useLayout(loaded.value);
  const error = loaded.error ?? layoutError;
  const subgraph = error ? undefined : layout?.subgraph;
  const colouring = view.colour ?? (network.modules ? "module" : "sign");
  const scene = useMemo(() => subgraph && makeScene(subgraph, colouring), [subgraph, colouring]);
  const busy = !error && (loaded.loading || subgraph !== loaded.value || !layout?.settled);
  const reset = isFiltered(view.filters) && (
    <button onClick={() => change({ filters: NO_FILTERS })}>Reset the filters</button>
  );
  const props = { network, view, change };
  const [first, second] = view.selected;
  useTitle(network.name);

  return (
    <div class="explorer">
      <Header home={served}>
        <div class="title">
          <h1 title={[network.name, ...network.history].join("\n")}>{network.name}</h1>
          <span>{describe(network)}</span>
        </div>
        {served && <a href="#">All networks</a>}
        {network.job !== null && <a href={link({ job: network.job })}>Results</a>}
        <ShareMenu fragment={viewLink(network.id, view)} />
        <ExportMenu
          name={network.name}
          caption={subgraph ? pictureCaption(subgraph) : ""}
          labels={view.labels}
          scene={scene}
          positions={layout?.positions ?? []}
        />
      </Header>
      <aside class="controls">
        <Search
          network={network.id}
          onGene={(gene) => change(grow(view, gene))}
          onList={(genes) => change({ listed: including(view.listed, ...genes) })}
        />
        <Chosen {...props} />
        <FilterControls {...props} />
        <DisplayControls {...props} colouring={colouring} />
        <Modules {...props} onFound={setNetwork} />
      </aside>
      <main class="stage" aria-busy={busy}>
        {scene && layout && (
          <>
            <Canvas
              scene={scene}
              positions={layout.positions}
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
              <Problem cause={unknownGenes(scene.subgraph)} />
            </div>
            <Legend entries={scene.legend} />
          </>
        )}
        {error && (
          <div class="centre">
            <Problem cause={error} />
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
      </main>
      {first !== undefined &&
        (second === undefined ? (
          <GenePanel key={JSON.stringify([first, view.filters])} {...props} gene={first} />
        ) : (
          <PairPanel {...props} x={first} y={second} />
        ))}
    </div>
  );
}

export function NetworkPage({ id, ...props }: Props & { id: string }): JSX.Element {
  const { value, error } = useLoad((signal) => call<Network>(["networks", id], { signal }), id);
  if (value) return <Explorer opened={value} {...props} />;
  return (
    <>
      <Header home={props.served} />
      <main class="page">
        {error ? <Problem cause={error} /> : <Waiting>Opening the network…</Waiting>}
      </main>
    </>
  );
}
