// Which genes' names fit, on the screen and in exported pictures.

import { shortened } from "../format";
import type { Dot, Position } from "./scene";

export interface Label extends Position { text: string; end: number; bold: boolean }

const MOST_LETTERS = 28;
const LETTER_WIDTH = 6.8;
const LINE_HEIGHT = 13;
const CROWD = 60;

/** The genes asked for, then the hubs. */
export function byImportance(dots: Dot[]): Dot[] {
  return [...dots].sort((a, b) => Number(b.asked) - Number(a.asked) || b.gene.degree - a.gene.degree);
}

export interface Mark extends Position { name: string; radius: number; bold: boolean }

/** Earlier marks win. In a crowd, names keep their distance, so that the network shows through. */
export function placeLabels(marks: Mark[], width: number): Label[] {
  const labels: Label[] = [];
  for (const mark of marks) {
    const text = shortened(mark.name, MOST_LETTERS);
    const length = LETTER_WIDTH * text.length * (mark.bold ? 1.1 : 1);
    const gap = marks.length > CROWD && !mark.bold ? 3 * LINE_HEIGHT : 0;
    const y = Math.round(mark.y + 4);
    const right = mark.x + mark.radius + 4;
    const x = Math.round(right + length <= width ? right : mark.x - mark.radius - 4 - length);
    const covers = (other: Label): boolean =>
      Math.abs(other.y - y) < LINE_HEIGHT + gap && other.x < x + length + gap && x < other.end + gap;
    if (!labels.some(covers)) labels.push({ text, x, y, end: x + length, bold: mark.bold });
  }
  return labels;
}
