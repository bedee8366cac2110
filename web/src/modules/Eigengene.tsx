import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { INK, moduleColour, NEUTRAL } from "../colours";
import { measure } from "../format";
import { groupsOf } from "../plot/groups";
import { type Mark, Plot, type Segment, type Tick, trend } from "../plot/Plot";
import { table } from "../save";
import type { Annotation, ModuleDetails } from "../types";

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

function valueTable({ eigengene, annotations }: ModuleDetails): string {
  return table([
    ["sample", "eigengene", ...annotations.map(({ name }) => name)],
    ...eigengene.map(({ sample, value }, index) => [
      sample,
      value,
      ...annotations.map(({ values }) => values[index] ?? null),
    ]),
  ]);
}

function meanBar(marks: Mark[], group: number): Segment[] {
  const ys = marks.filter(({ x }) => Math.round(x) === group).map(({ y }) => y);
  const y = ys.reduce((sum, each) => sum + each, 0) / ys.length;
  if (ys.length === 0) return [];
  return [
    {
      ends: [
        { x: group - 0.36, y },
        { x: group + 0.36, y },
      ],
      colour: INK,
    },
  ];
}

function Sample({ details, index }: { details: ModuleDetails; index: number }): JSX.Element {
  const { sample, value = null } = details.eigengene[index] ?? {};
  const facts = details.annotations.flatMap(({ name, values }) =>
    values[index] === null ? [] : `${name}: ${values[index] ?? ""}`,
  );
  return (
    <p class="hint sample" role="status">
      <b>{sample}</b> · {[`eigengene: ${measure(value, 3)}`, ...facts].join(" · ")}
    </p>
  );
}

/** Against a number, in a column for each label, or else in the order of the samples. */
export function Eigengene({
  details,
  by,
}: {
  details: ModuleDetails;
  by?: Annotation;
}): JSX.Element {
  const [clicked, setClicked] = useState<number>();
  const groups = by?.type === "label" ? groupsOf(by) : undefined;
  const marks = details.eigengene.flatMap(({ sample, value: y }, index) => {
    const colour = groups ? (groups.colours[index] ?? NEUTRAL) : moduleColour(details.module);
    const column = groups?.legend.findIndex((entry) => entry.colour === colour) ?? 0;
    const jitter = 0.56 * (((index * GOLDEN_RATIO) % 1) - 0.5);
    const x = groups ? column + jitter : by ? by.values[index] : index + 1;
    if (y === null || typeof x !== "number") return [];
    const title = [sample, by?.values[index] ?? [], measure(y)].flat().join("\n");
    return { x, y, colour, title, onClick: () => setClicked(index) };
  });
  const bars = groups?.legend.flatMap((_, group) => meanBar(marks, group));
  return (
    <>
      <Plot
        name="Eigengene"
        titles={[by?.name ?? "Sample", `Eigengene of module ${details.module}`]}
        marks={marks}
        segments={bars ?? (by ? trend(marks, INK) : [])}
        categories={groups?.legend.map(({ label }, group): Tick => [group, label])}
        legend={groups?.legend ?? []}
        legendTitle={null}
        height={190}
        stem={`module-${details.module}-eigengene`}
        table={() => valueTable(details)}
      />
      {clicked !== undefined && <Sample details={details} index={clicked} />}
    </>
  );
}
