import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { conditionName, count, counted } from "../format";
import type { Network } from "../types";
import { Segments, Select } from "../widgets";
import {
  type Change,
  type Colouring,
  type Filters,
  isFiltered,
  isOverview,
  MOST_EDGES,
  NO_FILTERS,
  OVERVIEW,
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

export function Chosen({ view, change }: ViewProps): JSX.Element {
  const { grown, listed, hidden, modules } = view;
  if (isOverview(view) && hidden.length === 0) {
    return (
      <p class="hint">
        Click an edge for its scatter plot. Double-click a gene to grow its neighbourhood.
      </p>
    );
  }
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
          <Chip label={gene} onRemove={() => change({ grown: without(grown, gene) })} />
        ))}
        {listed.length > 0 && (
          <Chip
            label={`List of ${counted(listed.length, "gene")}`}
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

/** The number follows the slider at once; the view follows when the slider is let go. */
function Bound({ label, value, least, onChange }: BoundProps): JSX.Element {
  const [draft, setDraft] = useState(value);
  useEffect(() => setDraft(value), [value]);
  const commit = ({
    currentTarget: { valueAsNumber },
  }: {
    currentTarget: HTMLInputElement;
  }): void => {
    onChange(Number.isNaN(valueAsNumber) ? value : Math.max(0, Math.min(1, valueAsNumber)));
  };
  return (
    <div class="field bound">
      <span>{label}</span>
      <input
        type="range"
        aria-label={`${label}, slider`}
        min={least}
        max={1}
        step={0.01}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.valueAsNumber)}
        onChange={commit}
      />
      <input
        key={draft}
        type="number"
        aria-label={label}
        min={0}
        max={1}
        step="any"
        defaultValue={String(draft)}
        onChange={commit}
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
  const conditions = [...network.conditions]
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
      {conditions.length > 0 && (
        <Select
          label="Condition"
          value={filters.condition}
          choices={[[null, "Any"], ...conditions]}
          onChange={(condition) => set({ condition })}
        />
      )}
      {!network.has_q && (
        <p class="hint">
          No q-values: <code>kincc fdr</code> adds them.
        </p>
      )}
      {conditions.length === 0 && (
        <p class="hint">
          No conditions: <code>kincc cond-test</code> adds them.
        </p>
      )}
    </section>
  );
}

export function DisplayControls({
  view,
  change,
  colouring,
}: ViewProps & { colouring: Colouring }): JSX.Element {
  return (
    <section>
      <h3>Display</h3>
      <Segments<Colouring>
        label="Colour by"
        value={colouring}
        choices={[
          ["module", "Module"],
          ["sign", "Sign"],
        ]}
        onChange={(colour) => change({ colour }, true)}
      />
      <Segments
        label="Names"
        value={view.labels}
        choices={[
          [true, "Show"],
          [false, "Hide"],
        ]}
        onChange={(labels) => change({ labels }, true)}
      />
      <Select
        label="Most edges"
        value={view.edges}
        choices={numbers(250, 1000, 2500, 5000, MOST_EDGES)}
        onChange={(edges) => change({ edges })}
      />
    </section>
  );
}
