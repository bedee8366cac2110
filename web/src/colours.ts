const PALETTE = [
  "#2b7bba",
  "#e8862a",
  "#1b9e77",
  "#c9479a",
  "#7a5cc7",
  "#c4a216",
  "#d6493f",
  "#35b3cf",
  "#7fa832",
  "#96603d",
  "#27408b",
  "#f08fa8",
];

export const INK = "#1d2733";
export const MUTED = "#5f6c7b";
export const NEUTRAL = "#9aa5b3";
export const POSITIVE = "#d1493f";
export const NEGATIVE = "#2b6fba";
export const BOTH_SIGNS = "#8a4fb8";
export const FONT = "Inter, system-ui, Helvetica, Arial, sans-serif";
export const DISTINCT_COLOURS = PALETTE.length;

/** A colour of the form #rrggbb, `share` of the way between two others. */
export function mix(from: string, to: string, share: number): string {
  const channel = (colour: string, at: number): number => parseInt(colour.slice(at, at + 2), 16);
  const channels = [1, 3, 5].map((at) =>
    Math.round(channel(from, at) * (1 - share) + channel(to, at) * share),
  );
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

export const paler = (colour: string, share: number): string => mix(colour, "#ffffff", share);

/** The palette comes round darker, then paler, before it repeats. */
export function categoryColour(index: number): string {
  const colour = PALETTE[index % PALETTE.length] ?? NEUTRAL;
  const round = Math.floor(index / PALETTE.length) % 3;
  return round === 0 ? colour : mix(colour, round === 1 ? "#000000" : "#ffffff", 0.35);
}

export function moduleColour(module: number | null): string {
  return module === null ? NEUTRAL : categoryColour(module - 1);
}

export function rampColour(share: number): string {
  return share < 0.5
    ? mix("#3b2a7a", "#21918c", 2 * share)
    : mix("#21918c", "#e8c81e", 2 * share - 1);
}

export interface LegendEntry {
  label: string;
  colour: string;
  shape?: "line" | "ring";
}
