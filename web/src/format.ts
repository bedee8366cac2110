import type { Gene } from "./types";

const ABSENT = "–";
const minus = (text: string): string => text.replace(/-/g, "−");

export const count = (value: number): string => value.toLocaleString("en");

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function rounded(value: number): string {
  return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

export function correlation(r: number | null): string {
  return r === null ? ABSENT : minus(r.toFixed(3));
}

/** Whole digits are never rounded away. */
export function measure(value: number | null, digits = 4): string {
  if (value === null) return ABSENT;
  if (value !== 0 && Math.abs(value) < 0.001) return minus(value.toExponential(1));
  const whole = Math.abs(value) >= 10 ** digits;
  return minus(String(whole ? Math.round(value) : Number(value.toPrecision(digits))));
}

/** With every digit, but for a double's rounding error. */
export const exact = (value: number): string => minus(String(Number(value.toPrecision(15))));

/** With the fewest digits that give back a float32, as a matrix's values are. */
export function stored(value: number | null): string {
  if (value === null) return ABSENT;
  if (Number.isInteger(value)) return exact(value);
  const shortest = [6, 7, 8, 9]
    .map((digits) => Number(value.toPrecision(digits)))
    .find((short) => Math.fround(short) === Math.fround(value));
  return exact(shortest ?? value);
}

export function bytes(value: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(value, 1)) / 3));
  return `${measure(value / 1000 ** power, 3)} ${units[power] ?? ""}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return "under 1 s";
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

export function date(time: string | null): string {
  if (time === null) return ABSENT;
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export const conditionName = (name: string): string => name.replace("__", ": ");

export const geneLabel = ({ name, symbol }: Pick<Gene, "name" | "symbol">): string =>
  symbol ?? name;

/** Cuts the middle out of long texts, but leaves those whole that would then look alike. */
export function shortened(texts: string[], most: number): string[] {
  const half = Math.floor((most - 1) / 2);
  const cuts = texts.map((text) => {
    const letters = Array.from(text);
    if (letters.length <= most) return text;
    return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
  });
  const uses = new Map<string, number>();
  for (const cut of cuts) uses.set(cut, (uses.get(cut) ?? 0) + 1);
  return cuts.map((cut, index) => (uses.get(cut) === 1 ? cut : (texts[index] ?? cut)));
}

/** Lines that hold the whole text, broken after a space where there is one. */
export function wrapped(text: string, most: number): string[] {
  return text.match(new RegExp(`.{1,${most}}(?:\\s|$)|.{1,${most}}`, "gsu")) ?? [];
}
