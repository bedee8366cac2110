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

const hex = (channels: number[]): string =>
  `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;

/** A colour of the form #rrggbb, `share` of the way between two others. */
export function mix(from: string, to: string, share: number): string {
  const channel = (colour: string, at: number): number => parseInt(colour.slice(at, at + 2), 16);
  const channels = [1, 3, 5].map((at) =>
    Math.round(channel(from, at) * (1 - share) + channel(to, at) * share),
  );
  return hex(channels);
}

export const paler = (colour: string, share: number): string => mix(colour, "#ffffff", share);

/** Past the palette, hues go round by the golden angle, so that none comes twice. */
export function categoryColour(index: number): string {
  const middle = [0.45, 0.62, 0.34][index % 3] ?? 0;
  const channels = [0, 1, 2].map((third) =>
    Math.round(255 * (middle + 0.3 * Math.cos(2.39996 * index + (2 * Math.PI * third) / 3))),
  );
  return PALETTE[index] ?? hex(channels);
}

export const correlationColour = (r: number): string =>
  paler(r < 0 ? NEGATIVE : POSITIVE, 1 - Math.abs(r) ** 0.7);

export function moduleColour(module: number | null): string {
  return module === null ? NEUTRAL : categoryColour(module - 1);
}

export const clusterColour = moduleColour;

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
