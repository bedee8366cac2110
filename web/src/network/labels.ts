// Which genes' names fit, and where, on the screen and in exported pictures.

import type { Position } from "./scene";

export interface Mark extends Position {
  text: string;
  radius: number;
  bold: boolean;
}

/** Its position is the left end of its baseline. */
export interface Label extends Position {
  text: string;
  end: number;
  bold: boolean;
}

const LETTER_WIDTH = 6.8;
const LINE_HEIGHT = 13;
const CROWD = 70;

/** To the right, to the left, above and below. */
function candidates({ x, y, text, radius, bold }: Mark): Label[] {
  const length = LETTER_WIDTH * text.length * (bold ? 1.12 : 1);
  const away = radius + (bold ? 6 : 4);
  const at = (left: number, base: number): Label => ({
    text,
    bold,
    x: Math.round(left),
    y: Math.round(base),
    end: left + length,
  });
  return [
    at(x + away, y + 4),
    at(x - away - length, y + 4),
    at(x - length / 2, y - away),
    at(x - length / 2, y + away + 8),
  ];
}

function areClose(one: Label, other: Label, gap: number): boolean {
  return (
    Math.abs(one.y - other.y) < LINE_HEIGHT + gap &&
    one.x < other.end + gap &&
    other.x < one.end + gap
  );
}

function covers(label: Label, { x, y, radius }: Mark): boolean {
  return Math.abs(label.y - 4 - y) < radius + 3 && label.x < x + radius && x - radius < label.end;
}

/** Earlier marks win. In a crowd, names keep their distance, so that the network shows through. */
export function placeLabels(marks: Mark[], width: number): Label[] {
  const crowded = marks.length > CROWD;
  const labels: Label[] = [];
  for (const mark of marks) {
    const gap = crowded && !mark.bold ? 3 * LINE_HEIGHT : 0;
    const free = candidates(mark)
      .filter((label) => label.x >= 0 && label.end <= width)
      .slice(0, gap > 0 ? 1 : undefined)
      .filter((label) => !labels.some((other) => areClose(label, other, gap)));
    const best = free.find((label) => !marks.some((other) => covers(label, other))) ?? free[0];
    if (best) labels.push(best);
  }
  return labels;
}
