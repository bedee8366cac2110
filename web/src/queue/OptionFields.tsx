import type { JSX } from "preact";
import type { Option, Options } from "../types";

/** The options that most runs need, under plainer names. */
export const MAIN_OPTIONS: Record<string, string> = {
  corrmethod: "Correlation",
  clusmethod: "Split samples into modes",
  mincorr: "Least |r|",
  "max-q": "False discovery rate",
  minsamp: "Fewest samples",
};

interface Props {
  options: Option[];
  values: Options;
  onChange: (values: Options) => void;
}

export function OptionFields({ options, values, onChange }: Props): JSX.Element {
  const set = ({ name, default: usual, type }: Option, text: string): void => {
    const others = Object.fromEntries(Object.entries(values).filter(([other]) => other !== name));
    const unset = text === "" || text === (usual ?? (type === "boolean" ? "false" : ""));
    onChange(unset ? others : { ...others, [name]: type === "boolean" ? text === "true" : text });
  };
  const control = (option: Option): JSX.Element => {
    const { name, type, choices } = option;
    const given = String(values[name] ?? "");
    const usual = option.default ?? "";
    if (type === "boolean") {
      return (
        <input
          type="checkbox"
          name={name}
          checked={(given || usual) === "true"}
          onChange={(event) => set(option, String(event.currentTarget.checked))}
        />
      );
    }
    if (type === "choice") {
      return (
        <select
          name={name}
          value={given || usual}
          onChange={(event) => set(option, event.currentTarget.value)}
        >
          {!choices.includes(usual) && <option value={usual}>{usual || "default"}</option>}
          {choices.map((choice) => (
            <option value={choice}>{choice}</option>
          ))}
        </select>
      );
    }
    return (
      <input
        name={name}
        defaultValue={given}
        placeholder={usual}
        onChange={(event) => set(option, event.currentTarget.value.trim())}
      />
    );
  };
  return (
    <div class="options">
      {options.map((option) => (
        <label key={option.name}>
          <span>{MAIN_OPTIONS[option.name] ?? option.name}</span>
          {control(option)}
          <small>{option.help}</small>
        </label>
      ))}
    </div>
  );
}
