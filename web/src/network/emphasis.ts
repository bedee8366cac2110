// What a selection brings forward and what it fades, on the screen and in exported pictures.

import { INK, paler } from "../colours";
import type { Dot, Line, Scene } from "./scene";

export interface Emphasis {
  selected: Dot[];
  /** The genes that do not fade; null if none does. */
  near: Set<Dot> | null;
  /** The genes whose names are drawn if they fit, the likeliest first. */
  named: Dot[];
}

export const NO_EMPHASIS: Emphasis = { selected: [], near: null, named: [] };

/** A selected gene's neighbours, or else the genes that are listed within a module. */
function nearOf({ dots, lines, subgraph }: Scene, gene?: Dot): Set<Dot> | null {
  const own = lines.filter((line) => line.from === gene || line.to === gene);
  if (gene) return new Set([gene, ...own.flatMap((line) => [line.from, line.to])]);
  const { listed, modules } = subgraph.content;
  return listed.length > 0 && modules.length > 0 ? new Set(dots.filter((dot) => dot.asked)) : null;
}

export function emphasise(scene: Scene, selection: readonly string[], labels: boolean): Emphasis {
  const selected = scene.dots.filter((dot) => selection.includes(dot.gene.name));
  const near = selection.length === 2 ? null : nearOf(scene, selected[0]);
  // A module's genes come with their hubs first.
  const inOrder = scene.subgraph.content.modules.length > 0;
  const others = scene.dots
    .filter((dot) => labels && (dot.bold || (near?.has(dot) ?? true)))
    .sort(
      (a, b) => Number(b.asked) - Number(a.asked) || (inOrder ? 0 : b.gene.degree - a.gene.degree),
    );
  return { selected, near, named: [...new Set([...selected, ...others])] };
}

export interface Style {
  colour: string;
  size: number;
  layer: number;
}

export function dotStyle({ near }: Emphasis, dot: Dot): Style {
  const faded = near !== null && !near.has(dot);
  return {
    colour: faded ? paler(dot.colour, 0.55) : dot.colour,
    size: dot.radius,
    layer: Number(!faded),
  };
}

export function lineStyle({ selected, near }: Emphasis, line: Line): Style {
  const ends = Number(selected.includes(line.from)) + Number(selected.includes(line.to));
  if (ends === 2) return { colour: INK, size: 3, layer: 2 };
  if (!near) return { colour: line.colour, size: line.width, layer: 0 };
  if (selected.length > 0 ? ends === 1 : near.has(line.from) && near.has(line.to))
    return { colour: paler(line.strongColour, 0.15), size: line.width + 0.5, layer: 1 };
  return { colour: paler(line.colour, 0.45), size: line.width, layer: 0 };
}
