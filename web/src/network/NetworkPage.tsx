import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { call } from "../api";
import { counted } from "../format";
import { useLoad, useTitle } from "../hooks";
import { ModuleList } from "../modules/ModuleList";
import { ModuleMap, TraitSelect } from "../modules/ModuleMap";
import { ModulePanel } from "../modules/ModulePanel";
import { PairPanel } from "../pair/PairPanel";
import { currentRoute, go, link } from "../route";
import { markup } from "../save";
import type { Module, Network, Page } from "../types";
import { Failure, Header, Problem, Waiting } from "../widgets";
import { Chosen, DisplayControls, FilterControls, type ViewProps } from "./Controls";
import { Drawing, drawingFormats, useDrawing } from "./Drawing";
import { GenePanel } from "./GenePanel";
import { Search } from "./Search";
import { ExportMenu, pictureFormats, ShareMenu } from "./Share";
import {
  type Change,
  grow,
  including,
  isForAnother,
  parseView,
  showsMap,
  viewLink,
  without,
} from "./view";

const MOST_MODULES = 10_000;

interface Props {
  route: URLSearchParams;
  served: boolean;
}

function describe(network: Network): string {
  const method = network.corrmethod.replace(/^./, (letter) => letter.toUpperCase());
  return [
    counted(network.genes, "gene"),
    counted(network.samples, "sample"),
    counted(network.edges, "edge"),
    network.clusmethod === "gmm"
      ? `${method}${network.is_joined ? ", also" : ""} in each cluster`
      : method,
  ].join(" · ");
}

function SidePanel(props: ViewProps): JSX.Element | null {
  const { selected, filters, panel, modules } = props.view;
  const [first, second] = selected;
  const module = panel ? modules.at(-1) : undefined;
  if (first === undefined)
    return module === undefined ? null : <ModulePanel key={module} {...props} module={module} />;
  if (second === undefined)
    return <GenePanel key={JSON.stringify([first, filters])} {...props} gene={first} />;
  return <PairPanel {...props} x={first} y={second} />;
}

function Explorer({ opened, route, served }: Props & { opened: Network }): JSX.Element {
  const [network, setNetwork] = useState(opened);
  const view = useMemo(() => parseView(route), [route]);
  const change: Change = (changed, replace) =>
    go(viewLink(network, { ...parseView(currentRoute()), ...changed }), replace);
  const props = { network, view, change };
  const modules = useLoad(async (signal) => {
    const query = { limit: MOST_MODULES };
    return (await call<Page<Module>>(["networks", network.id, "modules"], { query, signal })).items;
  }, network.modules);
  const isMap = showsMap(network, view);
  const mapped = isMap && modules.value?.length ? modules.value : undefined;
  const map = useRef<SVGSVGElement>(null);
  const colouring = view.colour ?? (network.modules ? "module" : "sign");
  const drawing = useDrawing(props, colouring, !isMap);
  const list = (names: string[]): void =>
    change({ listed: including(view.listed, ...names), hidden: without(view.hidden, ...names) });

  return (
    <div class="explorer">
      <Header home={served}>
        <div class="title">
          <h1 title={[network.name, ...network.history].join("\n")}>{network.name}</h1>
          <span>{describe(network)}</span>
        </div>
        {served && <a href="#">All networks</a>}
        {network.job !== null && <a href={link({ job: network.job })}>Results</a>}
        <ShareMenu fragment={viewLink(network, view)} />
        <ExportMenu
          name={network.name}
          formats={
            mapped ? pictureFormats(() => markup(map.current)) : drawingFormats(props, drawing)
          }
        />
      </Header>
      <aside class="controls">
        <Search network={network.id} onGene={(gene) => change(grow(view, gene))} onList={list} />
        <Chosen {...props} subgraph={drawing.scene?.subgraph} />
        <FilterControls {...props} />
        <DisplayControls {...props} colouring={colouring}>
          {isMap && <TraitSelect {...props} modules={mapped ?? []} />}
        </DisplayControls>
        <ModuleList {...props} modules={modules} onFound={setNetwork} />
      </aside>
      <main class="stage" aria-busy={isMap ? modules.loading : drawing.busy}>
        {mapped && <ModuleMap {...props} modules={mapped} svg={map} />}
        {!isMap && <Drawing {...props} state={drawing} />}
      </main>
      <SidePanel {...props} />
    </div>
  );
}

/** Its modules would be other ones, so nothing is shown under their numbers unasked. */
function OtherNetwork({
  network,
  route,
}: {
  network: Network;
  route: URLSearchParams;
}): JSX.Element {
  return (
    <>
      <Problem
        cause={`This link was made for another network than the ${network.name} that is open here.`}
      />
      <div class="row">
        <a class="button primary" href={link({ network: network.id })}>
          Open this network
        </a>
        <a class="button" href={viewLink(network, { ...parseView(route), modules: [] })}>
          Show the link's genes in it
        </a>
      </div>
    </>
  );
}

export function NetworkPage({ id, ...props }: Props & { id: string }): JSX.Element {
  const loaded = useLoad((signal) => call<Network>(["networks", id], { signal }), id);
  const network = loaded.value;
  useTitle(network?.name ?? "Network");
  if (network && !isForAnother(network, props.route))
    return <Explorer opened={network} {...props} />;
  return (
    <>
      <Header home={props.served} />
      <main class="page">
        {loaded.loading && <Waiting>Opening the network…</Waiting>}
        <Failure of={loaded} />
        {network && <OtherNetwork network={network} route={props.route} />}
      </main>
    </>
  );
}
