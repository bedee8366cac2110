// Which colour each sample of a scatter plot gets.

import {
  categoryColour,
  DISTINCT_COLOURS,
  type LegendEntry,
  NEUTRAL,
  rampColour,
} from "../colours";
import { measure } from "../format";
import type { Annotation, Pair } from "../types";

export interface Groups {
  /** One of each for each point. */
  colours: string[];
  labels: string[];
  legend: LegendEntry[];
}

const NO_VALUE = "No value";

export const clusterColour = (cluster: number | null): string =>
  cluster === null ? NEUTRAL : categoryColour(cluster - 1);

function byCluster({ points, clusters }: Pair): Groups {
  return {
    colours: points.map((point) => clusterColour(point.cluster)),
    labels: points.map((point) =>
      point.cluster === null ? "No cluster" : `Cluster ${point.cluster}`,
    ),
    legend: clusters.map(({ cluster }) => ({
      label: `Cluster ${cluster}`,
      colour: clusterColour(cluster),
    })),
  };
}

/** The commonest labels get a colour, in the order of their names. */
function byLabel({ values }: Annotation): Groups {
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
    labels: values.map((value) => String(value ?? NO_VALUE)),
    legend,
  };
}

function byNumber({ values }: Annotation): Groups {
  const numbers = values.filter((value) => typeof value === "number");
  const least = Math.min(...numbers);
  const span = Math.max(...numbers) - least;
  const steps = span > 0 ? [0, 0.25, 0.5, 0.75, 1] : numbers.length > 0 ? [0] : [];
  const legend = steps.map((share) => ({
    label: measure(least + share * span, 3),
    colour: rampColour(share),
  }));
  if (numbers.length < values.length) legend.push({ label: NO_VALUE, colour: NEUTRAL });
  return {
    colours: values.map((value) =>
      typeof value === "number" ? rampColour((value - least) / (span || 1)) : NEUTRAL,
    ),
    labels: values.map((value) => String(value ?? NO_VALUE)),
    legend,
  };
}

export function groupsOf(pair: Pair, annotation?: Annotation): Groups {
  if (!annotation) return byCluster(pair);
  return annotation.type === "number" ? byNumber(annotation) : byLabel(annotation);
}
