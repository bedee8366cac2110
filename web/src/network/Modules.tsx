import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { moduleColour } from "../colours";
import { counted } from "../format";
import { useAction, useLoad } from "../hooks";
import type { Module, Network, Page } from "../types";
import { Pager, Problem, Swatch, Waiting } from "../widgets";
import type { ViewProps } from "./Controls";
import { including, OVERVIEW } from "./view";

const PAGE = 12;

function ModuleList({ network, view, change }: ViewProps): JSX.Element {
  const [offset, setOffset] = useState(0);
  const { value, error } = useLoad(
    (signal) =>
      call<Page<Module>>(["networks", network.id, "modules"], {
        query: { offset, limit: PAGE },
        signal,
      }),
    offset,
  );
  const show = (module: number, event: MouseEvent): void => {
    change(
      event.shiftKey
        ? { modules: including(view.modules, module) }
        : { ...OVERVIEW, modules: [module] },
    );
  };
  return (
    <div class="modules">
      {value?.items.map(({ module, genes, hubs }) => (
        <button
          class="item"
          aria-pressed={view.modules.includes(module)}
          title={`Hubs: ${hubs.join(", ")}\nShift-click adds it to the view.`}
          onClick={(event) => show(module, event)}
        >
          <Swatch colour={moduleColour(module)} />
          <span class="name">Module {module}</span>
          <small>{counted(genes, "gene")}</small>
        </button>
      ))}
      {value?.total === 0 && <p class="hint">This network has no modules.</p>}
      <Pager offset={offset} size={PAGE} total={value?.total ?? 0} onChange={setOffset} />
      <Problem cause={error} />
    </div>
  );
}

export function Modules({
  onFound,
  ...props
}: ViewProps & { onFound: (network: Network) => void }): JSX.Element {
  const { run, busy, error } = useAction();
  const find = async (): Promise<void> => {
    onFound(await call<Network>(["networks", props.network.id, "modules"], { method: "POST" }));
  };
  return (
    <section>
      <h3>Modules</h3>
      {props.network.modules !== null ? (
        <ModuleList {...props} />
      ) : busy ? (
        <Waiting>Finding modules…</Waiting>
      ) : (
        <button onClick={() => run(find)}>Find modules</button>
      )}
      <Problem cause={error} />
    </section>
  );
}
