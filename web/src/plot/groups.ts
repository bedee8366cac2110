// Which colour each sample of a plot gets.

import { scaleLinear } from "d3-scale";
import {
  categoryColour,
  DISTINCT_COLOURS,
  type LegendEntry,
  NEUTRAL,
  rampColour,
} from "../colours";
import { exact } from "../format";
import type { Annotation } from "../types";

export interface Groups {
  /** What the colours stand for. */
  title: string | null;
  /** One of each for each sample. */
  colours: string[];
  labels: string[];
  legend: LegendEntry[];
}

const NO_VALUE = "No value";
const MOST_LISTED_NUMBERS = 8;

type Colouring = Pick<Groups, "colours" | "legend">;

/** The commonest labels get a colour, in the order of their names. */
function byLabel({ values }: Annotation): Colouring {
  const counts = new Map<string | number, number>();
  for (const value of values) {
    if (value !== null) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const commonest = [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, DISTINCT_COLOURS)
    .map(([label]) => String(label))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const legend = commonest.map((label, index) => ({ label, colour: categoryColour(index) }));
  const colours = new Map(legend.map(({ label, colour }) => [label, colour]));
  if (counts.size > legend.length) legend.push({ label: "Other, or no value", colour: NEUTRAL });
  else if (values.includes(null)) legend.push({ label: NO_VALUE, colour: NEUTRAL });
  return {
    colours: values.map((value) =>
      value === null ? NEUTRAL : (colours.get(String(value)) ?? NEUTRAL),
    ),
    legend,
  };
}

/** The legend has each value if they are few, and else round ones. */
function byNumber({ values }: Annotation): Colouring {
  const numbers = values.filter((value) => typeof value === "number");
  const distinct = [...new Set(numbers)].sort((a, b) => a - b);
  const share = scaleLinear([distinct[0] ?? 0, distinct.at(-1) ?? 0], [0, 1]);
  const isFew = distinct.length <= MOST_LISTED_NUMBERS;
  // By place, or the doses 0, 1, 10 and 1000 would have two colours.
  const colour = (value: number): string =>
    rampColour(isFew ? distinct.indexOf(value) / (distinct.length - 1 || 1) : share(value));
  const legend = (isFew ? distinct : share.ticks(5)).map((value) => ({
    label: exact(value),
    colour: colour(value),
  }));
  if (numbers.length < values.length) legend.push({ label: NO_VALUE, colour: NEUTRAL });
  return {
    colours: values.map((value) => (typeof value === "number" ? colour(value) : NEUTRAL)),
    legend,
  };
}

export function groupsOf(annotation: Annotation): Groups {
  return {
    title: annotation.name,
    labels: annotation.values.map((value) => String(value ?? NO_VALUE)),
    ...(annotation.type === "number" ? byNumber : byLabel)(annotation),
  };
}
