// Each module as a disc, near those that it shares the most edges with.

import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import type { JSX, Ref } from "preact";
import { useMemo } from "preact/hooks";
import { correlationColour, FONT, INK, moduleColour, MUTED, NEUTRAL, paler } from "../colours";
import { correlation, count, counted, measure, shortened } from "../format";
import type { ViewProps } from "../network/Controls";
import { showModule } from "../network/view";
import type { Module } from "../types";
import { Select } from "../widgets";
import { describeModule, nickname, traitName } from "./words";

const MOST_MODULES = 300;
const [LEAST_WIDTH, LEAST_HEIGHT] = [Math.min(720, innerWidth), 560];
/** Any smaller, and the names could not be read; so a larger map scrolls. */
const LEAST_SCALE = 0.7;
const LETTER = 7.4;
const UNRELATED = "#f1f3f6";

interface Disc {
  module: Module;
  radius: number;
  x: number;
  y: number;
}

interface Link {
  source: Disc;
  target: Disc;
  /** Its edges for the modules' sizes, as a share of the most that any link has. */
  weight: number;
}

/** Few modules leave room, which is better spent between them, on their names. */
function spread(discs: Disc[]): void {
  for (const [axis, room] of [
    ["x", LEAST_WIDTH - 200],
    ["y", LEAST_HEIGHT - 180],
  ] as const) {
    const places = discs.map((disc) => disc[axis]);
    const factor = Math.max(1, Math.min(1.6, room / (Math.max(...places) - Math.min(...places))));
    for (const disc of discs) disc[axis] *= factor;
  }
}

function layOut(all: Module[]): { discs: Disc[]; links: Link[] } {
  const modules = [...all].sort((a, b) => b.genes - a.genes).slice(0, MOST_MODULES);
  const largest = modules[0]?.genes ?? 1;
  const discs = modules.map((module) => ({
    module,
    radius: Math.max(10, 42 * Math.sqrt(module.genes / largest)),
    x: NaN,
    y: NaN,
  }));
  const byNumber = new Map(discs.map((disc) => [disc.module.module, disc]));
  const pairs = new Map<string, Link>();
  for (const source of discs) {
    for (const { module, edges } of source.module.links.slice(0, 3)) {
      const target = byNumber.get(module);
      if (!target) continue;
      const weight = edges / Math.sqrt(source.module.genes * target.module.genes);
      pairs.set([module, source.module.module].sort().join(), { source, target, weight });
    }
  }
  const most = Math.max(...[...pairs.values()].map(({ weight }) => weight));
  const links = [...pairs.values()].map((link) => ({ ...link, weight: link.weight / most }));
  const pull = forceLink<Disc, Link>(links)
    .distance(({ source, target }) => source.radius + target.radius + 50)
    .strength(({ weight }) => 0.05 + 0.6 * Math.sqrt(weight));
  forceSimulation(discs)
    .stop()
    .force("links", pull)
    .force("charge", forceManyBody().strength(-330))
    .force("apart", forceCollide<Disc>(({ radius }) => radius + 15).iterations(3))
    .force("x", forceX().strength(0.06))
    .force("y", forceY().strength(0.14))
    .tick(300);
  spread(discs);
  return { discs, links };
}

/** Under each disc, if it covers nothing there. Larger modules win. */
function placeNames(discs: Disc[]): { x: number; y: number; text: string }[] {
  const texts = discs.map(({ module }) => nickname(module));
  const taken = discs.map(({ x, y, radius }) => ({ x, y, across: radius, down: radius * 0.9 }));
  return shortened(texts, 23).flatMap((text, index) => {
    const { x = 0, y = 0, radius = 0 } = discs[index] ?? {};
    const box = { x, y: y + radius + 9, across: (LETTER * text.length) / 2, down: 6 };
    const covers = (other: typeof box): boolean =>
      Math.abs(other.x - box.x) < other.across + box.across &&
      Math.abs(other.y - box.y) < other.down + box.down;
    if (taken.some(covers)) return [];
    taken.push(box);
    return { x, y: box.y + 4, text };
  });
}

function frame(discs: Disc[]): { x: number; y: number; width: number; height: number } {
  const span = (centre: (disc: Disc) => number, margin: number, least: number): number[] => {
    const low = Math.min(...discs.map((disc) => centre(disc) - disc.radius)) - margin;
    const high = Math.max(...discs.map((disc) => centre(disc) + disc.radius)) + margin;
    const length = Math.max(least, high - low);
    return [(low + high - length) / 2, length].map(Math.round);
  };
  const [x = 0, width = 0] = span((disc) => disc.x, 60, LEAST_WIDTH);
  const [y = 0, height = 0] = span((disc) => disc.y, 62, LEAST_HEIGHT);
  return { x, y, width, height };
}

function TraitLegend({ trait }: { trait: string }): JSX.Element {
  const keys: [string, string][] = [-0.9, -0.6, -0.3, 0.3, 0.6, 0.9].map((r) => [
    measure(r),
    correlationColour(r),
  ]);
  keys.push(["q > 0.05", UNRELATED]);
  return (
    <>
      <text class="key-title" y="-18" font-weight="600">
        r of the eigengene with {trait}
      </text>
      {keys.map(([label, colour], index) => (
        <g transform={`translate(${56 * index})`}>
          <circle cx="6" cy="-4" r="6" fill={colour} stroke={NEUTRAL} />
          <text x="16">{label}</text>
        </g>
      ))}
    </>
  );
}

interface Props extends ViewProps {
  modules: Module[];
}

export function TraitSelect({ view, change, modules }: Props): JSX.Element | null {
  const traits = modules.flatMap((module) => module.traits.filter(({ r }) => r !== null));
  const names = [...new Set(traits.map(traitName))].sort();
  if (names.length === 0) return null;
  return (
    <Select
      label="Colour by"
      value={view.trait}
      choices={[[null, "Module"], ...names.map((name): [string, string] => [name, name])]}
      onChange={(trait) => change({ trait }, true)}
    />
  );
}

export function ModuleMap({
  view: { trait, labels },
  change,
  modules,
  svg,
}: Props & { svg: Ref<SVGSVGElement> }): JSX.Element {
  const { discs, links } = useMemo(() => layOut(modules), [modules]);
  const box = frame(discs);
  const genes = discs.reduce((sum, { module }) => sum + module.genes, 0);
  const disc = ({ module, x, y, radius }: Disc): JSX.Element => {
    const r = module.traits.find((each) => traitName(each) === trait)?.r ?? null;
    const own = moduleColour(module.module);
    const fill = trait === null ? paler(own, 0.45) : r === null ? UNRELATED : correlationColour(r);
    const open = (): void => change(showModule(module.module));
    return (
      <g
        class="disc"
        role="button"
        tabindex={0}
        aria-label={`Module ${module.module} on the map`}
        transform={`translate(${x.toFixed(1)} ${y.toFixed(1)})`}
        onClick={open}
        onKeyDown={({ key }) => key === "Enter" && open()}
      >
        <title>
          {describeModule(module)}
          {r !== null && `\nColoured for r = ${correlation(r)}`}
        </title>
        <circle r={radius.toFixed(1)} fill={fill} stroke={trait === null ? own : NEUTRAL} />
        <text y="4" font-weight="600">
          {module.module}
        </text>
      </g>
    );
  };
  return (
    <>
      <div
        class="map"
        style={{
          "--width": `${LEAST_SCALE * box.width}px`,
          "--height": `${LEAST_SCALE * box.height}px`,
        }}
      >
        <svg
          ref={svg}
          aria-label="Map of the modules"
          width={box.width}
          height={box.height}
          viewBox={`${box.x} ${box.y} ${box.width} ${box.height}`}
          font-family={FONT}
          font-size="11"
          fill={INK}
        >
          <rect {...box} fill="#fff" />
          {links.map(({ source, target, weight }) => (
            <line
              x1={source.x}
              y1={source.y}
              x2={target.x}
              y2={target.y}
              stroke="#ccd3dc"
              stroke-width={0.5 + 5 * weight}
            />
          ))}
          <g text-anchor="middle">
            {discs.map(disc)}
            <g
              fill={MUTED}
              stroke="#fff"
              stroke-width="3"
              stroke-linejoin="round"
              paint-order="stroke"
            >
              {labels &&
                placeNames(discs).map(({ x, y, text }) => (
                  <text x={x} y={y}>
                    {text}
                  </text>
                ))}
            </g>
          </g>
          <g transform={`translate(${box.x + 16} ${box.y + box.height - 10})`}>
            {trait !== null && <TraitLegend trait={trait} />}
          </g>
        </svg>
      </div>
      <p class="caption" role="status">
        <b>Map of the modules</b>
        <span class="summary">
          {discs.length < modules.length && `The largest ${count(discs.length)} of `}
          {counted(modules.length, "module")}, with {counted(genes, "gene")}
        </span>
      </p>
    </>
  );
}
