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

export function measure(value: number | null, digits = 4): string {
  if (value === null) return ABSENT;
  if (value !== 0 && Math.abs(value) < 0.001) return minus(value.toExponential(1));
  return minus(String(Number(value.toPrecision(digits))));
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

export function shortened(text: string, most: number): string {
  const letters = Array.from(text);
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}
