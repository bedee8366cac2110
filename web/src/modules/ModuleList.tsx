import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { moduleColour } from "../colours";
import { counted } from "../format";
import { type Loaded, useAction } from "../hooks";
import type { ViewProps } from "../network/Controls";
import { including, showModule } from "../network/view";
import type { Module, Network } from "../types";
import { Failure, Pager, Problem, Swatch, Waiting } from "../widgets";
import { describeModule } from "./words";

const PAGE = 12;

function List({ view, change, modules }: ViewProps & { modules: Module[] }): JSX.Element {
  const [offset, setOffset] = useState(0);
  const show = (module: number, event: MouseEvent): void => {
    change(event.shiftKey ? { modules: including(view.modules, module) } : showModule(module));
  };
  return (
    <div class="modules">
      {modules.slice(offset, offset + PAGE).map((item) => (
        <button
          class="item"
          aria-pressed={view.modules.includes(item.module)}
          title={`${describeModule(item)}\nShift-click adds it to the view.`}
          onClick={(event) => show(item.module, event)}
        >
          <Swatch colour={moduleColour(item.module)} />
          <span class="name">Module {item.module}</span>
          <small>{counted(item.genes, "gene")}</small>
        </button>
      ))}
      <Pager offset={offset} size={PAGE} total={modules.length} onChange={setOffset} />
    </div>
  );
}

interface Props extends ViewProps {
  modules: Loaded<Module[]>;
  onFound: (network: Network) => void;
}

export function ModuleList({ onFound, modules, ...props }: Props): JSX.Element {
  const { run, busy, error } = useAction();
  const find = async (): Promise<void> => {
    onFound(await call<Network>(["networks", props.network.id, "modules"], { method: "POST" }));
  };
  return (
    <section>
      <h3>Modules</h3>
      {props.network.modules !== null ? (
        <List {...props} modules={modules.value ?? []} />
      ) : busy ? (
        <Waiting>Finding modules…</Waiting>
      ) : (
        <button onClick={() => run(find)}>Find modules</button>
      )}
      {props.network.modules === 0 && <p class="hint">This network has no modules.</p>}
      <Problem cause={error} />
      <Failure of={modules} />
    </section>
  );
}
