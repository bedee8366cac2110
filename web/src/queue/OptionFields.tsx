import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Option, Options } from "../types";
import { labelOf } from "./words";

/** What the controls hold. Whatever is there is sent, also where it equals a default. */
export type Values = Partial<Record<string, string>>;

export interface Form {
  values: Values;
  onChange: (values: Values) => void;
  /** Puts a message or a help text in the form's words. */
  say: (text: string) => string;
  /** The options that an error names. */
  blamed: string[];
}

/** An option that repeats has a value on each line. */
export const valuesOf = (options: Options): Values =>
  Object.fromEntries(
    Object.entries(options).map(([name, value]) => [name, [value].flat().join("\n")]),
  );

export function givenOptions(options: Option[], values: Values): Options {
  const given: Options = {};
  for (const { name, repeats } of options) {
    const text = values[name]?.trim();
    if (text) given[name] = repeats ? text.split(/\s*\n\s*/) : text;
  }
  return given;
}

export const shownValue = (value: Options[string]): string => [value].flat().join("; ");

function Control({ option, form }: { option: Option; form: Form }): JSX.Element {
  const { name, type, choices, default: usual } = option;
  const value = form.values[name] ?? "";
  const set = (text: string): void => form.onChange({ ...form.values, [name]: text });
  const shared = { name, "aria-invalid": form.blamed.includes(name) };
  if (choices.length > 0) {
    return (
      <select {...shared} value={value} onChange={(event) => set(event.currentTarget.value)}>
        <option value="">{usual === null ? "default" : `default (${usual})`}</option>
        {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    );
  }
  if (option.repeats) {
    return (
      <textarea
        {...shared}
        value={value}
        placeholder="One on each line"
        onInput={(event) => set(event.currentTarget.value)}
      />
    );
  }
  if (type === "boolean") {
    return (
      <input
        {...shared}
        type="checkbox"
        checked={/^(true|yes|on|1)$/i.test(value)}
        onChange={(event) => set(event.currentTarget.checked ? "true" : "")}
      />
    );
  }
  return (
    <input
      {...shared}
      autocomplete="off"
      value={value}
      placeholder={usual === null ? "" : `default (${usual})`}
      onInput={(event) => set(event.currentTarget.value)}
    />
  );
}

export function OptionFields({ options, form }: { options: Option[]; form: Form }): JSX.Element {
  return (
    <div class="options">
      {options.map((option) => (
        <label key={option.name}>
          <span>{labelOf(option.name)}</span>
          <Control option={option} form={form} />
          <small>
            {/[,=|]/.test(option.example ?? "") && <code>{option.example} </code>}
            {form.say(option.help)}
          </small>
        </label>
      ))}
    </div>
  );
}

interface FoldProps {
  title: string;
  options: Option[];
  form: Form;
  /** Opens it, as does an error that names one of its options. */
  isNeeded?: boolean;
  children: ComponentChildren;
}

/** While it is closed, it still says which of its options are set. */
export function Fold({ title, options, form, isNeeded, children }: FoldProps): JSX.Element {
  const given = Object.entries(givenOptions(options, form.values));
  const open = isNeeded === true || options.some(({ name }) => form.blamed.includes(name));
  const fold = useRef<HTMLDetailsElement>(null);
  // It stays open after the error has gone, as the user may still be typing in it.
  useLayoutEffect(() => {
    if (open && fold.current) fold.current.open = true;
  }, [open]);
  return (
    <details ref={fold}>
      <summary>
        {title}
        {given.length > 0 && (
          <small>
            {given.map(([name, value]) => `${labelOf(name)}: ${shownValue(value)}`).join(" · ")}
          </small>
        )}
      </summary>
      {children}
    </details>
  );
}
