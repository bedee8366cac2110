import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { conditionName, count, counted, geneLabel } from "../format";
import type { Network } from "../types";
import { Segments, Select } from "../widgets";
import type { Subgraph } from "./load";
import {
  type Change,
  type Colouring,
  type Filters,
  isFiltered,
  isOverview,
  MOST_EDGES,
  NO_FILTERS,
  OVERVIEW,
  showsMap,
  type View,
  without,
} from "./view";

export interface ViewProps {
  network: Network;
  view: View;
  change: Change;
}

const numbers = (...values: number[]): [number, string][] =>
  values.map((value) => [value, count(value)]);

function Chip({ label, onRemove }: { label: string; onRemove: () => void }): JSX.Element {
  return (
    <li class="chip">
      <span class="name" title={label}>
        {label}
      </span>
      <button aria-label={`Remove ${label}`} onClick={onRemove}>
        ×
      </button>
    </li>
  );
}

function Overview({ network, view, change }: ViewProps): JSX.Element {
  const map = showsMap(network, view);
  return (
    <section>
      {Boolean(network.modules) && (
        <Segments
          label="Overview"
          value={map}
          choices={[
            [true, "Map"],
            [false, "Genes"],
          ]}
          onChange={(to) =>
            change(to ? { ...OVERVIEW, map: true, filters: NO_FILTERS } : { map: false })
          }
        />
      )}
      <p class="hint">
        {map
          ? "Click a module for its traits, sets and genes. Lines join those that share the most edges."
          : "Click an edge for its scatter plot. Double-click a gene to grow its neighbourhood."}
      </p>
    </section>
  );
}

export function Chosen({ subgraph, ...props }: ViewProps & { subgraph?: Subgraph }): JSX.Element {
  const { view, change } = props;
  const { grown, listed, hidden, modules } = view;
  if (isOverview(view) && hidden.length === 0) return <Overview {...props} />;
  const label = (name: string): string =>
    geneLabel(subgraph?.genes.find((gene) => gene.name === name) ?? { name, symbol: null });
  return (
    <section>
      <div class="heading">
        <h3>In view</h3>
        <button class="link" onClick={() => change(OVERVIEW)}>
          Back to overview
        </button>
      </div>
      <ul class="chips">
        {modules.map((module) => (
          <Chip
            label={`Module ${module}`}
            onRemove={() => change({ modules: without(modules, module) })}
          />
        ))}
        {grown.map((gene) => (
          <Chip label={label(gene)} onRemove={() => change({ grown: without(grown, gene) })} />
        ))}
        {listed.length > 0 && (
          <Chip
            label={`List of ${counted(without(listed, ...(subgraph?.unknown ?? [])).length, "gene")}`}
            onRemove={() => change({ listed: [] })}
          />
        )}
        {hidden.length > 0 && (
          <Chip label={`${count(hidden.length)} hidden`} onRemove={() => change({ hidden: [] })} />
        )}
      </ul>
      {grown.length > 0 && (
        <Select
          label="Neighbours"
          value={view.neighbours}
          choices={numbers(5, 10, 25, 50, 100, 250, 1000)}
          onChange={(neighbours) => change({ neighbours })}
        />
      )}
    </section>
  );
}

interface BoundProps {
  label: string;
  value: number;
  least: number;
  onChange: (value: number) => void;
}

/** The number follows the slider at once; the view follows when either is let go. */
function Bound({ label, value, least, onChange }: BoundProps): JSX.Element {
  const [draft, setDraft] = useState<string | null>(null);
  const edit = ({ currentTarget }: { currentTarget: HTMLInputElement }): void =>
    setDraft(currentTarget.value);
  // Whatever was typed, the box then shows what is in force.
  const commit = ({ currentTarget: box }: { currentTarget: HTMLInputElement }): void => {
    const typed = box.valueAsNumber;
    const taken = Number.isNaN(typed) ? value : Math.max(least, Math.min(1, typed));
    box.value = String(taken);
    setDraft(null);
    if (taken !== value) onChange(taken);
  };
  const shared = {
    min: least,
    max: 1,
    step: 0.01,
    value: draft ?? value,
    onInput: edit,
    onChange: commit,
  };
  return (
    <div class="field bound">
      <span>{label}</span>
      <input type="range" aria-label={`${label}, slider`} {...shared} />
      <input
        type="number"
        aria-label={label}
        {...shared}
        onBlur={(event) => draft !== null && commit(event)}
      />
    </div>
  );
}

export function FilterControls({ network, view: { filters }, change }: ViewProps): JSX.Element {
  const set = (changed: Partial<Filters>): void => change({ filters: { ...filters, ...changed } });
  const least = Math.floor(100 * network.min_r) / 100;
  const levels = [0.1, 0.05, 0.01, 0.001, 0.0001, 1e-6].map((q): [number, string] => [
    q,
    String(q),
  ]);
  const conditions = network.conditions
    .filter(({ edges }) => edges > 0)
    .sort((a, b) => b.edges - a.edges)
    .map(({ name, edges }): [string, string] => [name, `${conditionName(name)} (${count(edges)})`]);
  return (
    <section>
      <div class="heading">
        <h3>Filters</h3>
        {isFiltered(filters) && (
          <button class="link" onClick={() => set(NO_FILTERS)}>
            Reset
          </button>
        )}
      </div>
      <Bound
        label="Least |r|"
        least={least}
        value={filters.min_r ?? least}
        onChange={(r) => set({ min_r: r > least ? r : null })}
      />
      <Bound
        label="Greatest |r|"
        least={least}
        value={filters.max_r ?? 1}
        onChange={(r) => set({ max_r: r < 1 ? r : null })}
      />
      <Segments<Filters["sign"]>
        label="Sign"
        value={filters.sign}
        choices={[
          [null, "Any"],
          ["positive", "r > 0"],
          ["negative", "r < 0"],
        ]}
        onChange={(sign) => set({ sign })}
      />
      {network.has_q && (
        <Select
          label="Greatest q"
          value={filters.max_q}
          choices={[[null, "Any"], ...levels]}
          onChange={(max_q) => set({ max_q })}
        />
      )}
      {network.has_scores && (
        <Select
          label="Greatest rank"
          value={filters.max_rank}
          choices={[[null, "Any"], ...numbers(1, 3, 5, 10, 25)]}
          onChange={(max_rank) => set({ max_rank })}
        />
      )}
      {conditions.length > 0 && (
        <Select
          label="Condition"
          value={filters.condition}
          choices={[[null, "Any"], ...conditions]}
          onChange={(condition) => set({ condition })}
        />
      )}
    </section>
  );
}

/** `children` take the place of the controls for a drawing of genes. */
export function DisplayControls({
  view,
  change,
  colouring,
  children,
}: ViewProps & { colouring: Colouring; children: JSX.Element | false }): JSX.Element {
  return (
    <section>
      <h3>Display</h3>
      {children || (
        <>
          <Segments<Colouring>
            label="Colour by"
            value={colouring}
            choices={[
              ["module", "Module"],
              ["sign", "Sign"],
            ]}
            onChange={(colour) => change({ colour }, true)}
          />
          <Select
            label="Most edges"
            value={view.edges}
            choices={numbers(250, 1000, 2500, 5000, MOST_EDGES)}
            onChange={(edges) => change({ edges })}
          />
        </>
      )}
      <Segments
        label="Names"
        value={view.labels}
        choices={[
          [true, "Show"],
          [false, "Hide"],
        ]}
        onChange={(labels) => change({ labels }, true)}
      />
    </section>
  );
}
