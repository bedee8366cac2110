import type { ComponentChildren, JSX } from "preact";
import type { LegendEntry } from "./colours";
import { count } from "./format";
import type { Loaded } from "./hooks";
import { getToken, setToken } from "./token";

interface ProblemProps {
  cause?: string | null;
  onRetry?: () => void;
}

export function Problem({ cause, onRetry }: ProblemProps): JSX.Element | null {
  return cause ? (
    <p class="problem" role="alert">
      {cause}
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </p>
  ) : null;
}

/** Why something could not be loaded, if so. */
export function Failure({ of }: { of: Loaded<unknown> }): JSX.Element {
  return <Problem cause={of.error} onRetry={of.retry} />;
}

export function Waiting({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="waiting" role="status">
      {children}
    </p>
  );
}

export function Swatch({ colour, shape }: Omit<LegendEntry, "label">): JSX.Element {
  return <span class={`swatch ${shape ?? ""}`} style={{ color: colour }} />;
}

export function Legend({ entries }: { entries: LegendEntry[] }): JSX.Element {
  return (
    <ul class="legend">
      {entries.map((entry) => (
        <li>
          <Swatch colour={entry.colour} shape={entry.shape} />
          {entry.label}
        </li>
      ))}
    </ul>
  );
}

export function Figures({ figures }: { figures: Record<string, string> }): JSX.Element {
  return (
    <dl class="figures">
      {Object.entries(figures).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  choices: [value: Value, label: string][];
  onChange: (value: Value) => void;
}

export function Segments<Value>({
  label,
  value,
  choices,
  onChange,
}: ChoiceProps<Value>): JSX.Element {
  return (
    <div class="field">
      <span>{label}</span>
      <div class="segments" role="group" aria-label={label}>
        {choices.map(([choice, text]) => (
          <button type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
            {text}
          </button>
        ))}
      </div>
    </div>
  );
}

/** A value that is none of the choices, as from an edited link, is shown as one more. */
export function Select<Value>({
  label,
  value,
  choices,
  onChange,
}: ChoiceProps<Value>): JSX.Element {
  const all: typeof choices = choices.some(([choice]) => choice === value)
    ? choices
    : [...choices, [value, String(value)]];
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={all.findIndex(([choice]) => choice === value)}
        onChange={(event) => {
          const chosen = all[event.currentTarget.selectedIndex];
          if (chosen) onChange(chosen[0]);
        }}
      >
        {all.map(([, text], index) => (
          <option value={index}>{text}</option>
        ))}
      </select>
    </label>
  );
}

interface PagerProps {
  offset: number;
  size: number;
  total: number;
  onChange: (offset: number) => void;
}

export function Pager({ offset, size, total, onChange }: PagerProps): JSX.Element | null {
  if (offset === 0 && total <= size) return null;
  return (
    <div class="pager">
      <span>
        {count(Math.min(offset + 1, total))}–{count(Math.min(offset + size, total))} of{" "}
        {count(total)}
      </span>
      <button
        aria-label="Previous page"
        disabled={offset === 0}
        onClick={() => onChange(offset - size)}
      >
        ‹
      </button>
      <button
        aria-label="Next page"
        disabled={offset + size >= total}
        onClick={() => onChange(offset + size)}
      >
        ›
      </button>
    </div>
  );
}

export function Header({
  home,
  children,
}: {
  home: boolean;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <header class="top">
      <a class="brand" href="#" title={home ? "Jobs and networks" : "The overview"}>
        <img src="assets/icon.svg" alt="" />
        kincc
      </a>
      {children}
      {getToken() !== null && (
        <button class="link sign-out" onClick={() => setToken(null)}>
          Sign out
        </button>
      )}
    </header>
  );
}

interface PanelProps {
  title: ComponentChildren;
  onClose: () => void;
  children: ComponentChildren;
}

export function Panel({ title, onClose, children }: PanelProps): JSX.Element {
  return (
    <aside class="details">
      <div class="heading">
        <h2>{title}</h2>
        <button class="quiet" aria-label="Close" onClick={onClose}>
          ×
        </button>
      </div>
      {children}
    </aside>
  );
}
