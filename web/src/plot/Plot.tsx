// Points on two axes. It is styled by attributes alone, so that a saved copy looks the same.

import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { FONT, INK, type LegendEntry, MUTED, NEUTRAL } from "../colours";
import { exact, wrapped } from "../format";
import { useAction } from "../hooks";
import { markup, save, toPng } from "../save";
import { Problem } from "../widgets";

const WIDTH = 360;
const [RIGHT, TOP] = [346, 10];
const LINE = 15;
const LETTER = 6.6;
const GRID = "#e9edf2";

export interface Position {
  x: number;
  y: number;
}

export interface Mark extends Position {
  colour: string;
  hollow?: boolean;
  title: string;
  onClick?: () => void;
}

export interface Segment {
  ends: [Position, Position];
  colour: string;
  dashed?: boolean;
}

/** The least-squares line of y on x, across the points' range of x; none if x never varies. */
export function trend(points: Position[], colour: string): Segment[] {
  const mean = (get: (point: Position) => number): number =>
    points.reduce((sum, point) => sum + get(point), 0) / points.length;
  const [meanX, meanY] = [mean(({ x }) => x), mean(({ y }) => y)];
  const slope = mean(({ x, y }) => (x - meanX) * (y - meanY)) / mean(({ x }) => (x - meanX) ** 2);
  if (!Number.isFinite(slope)) return [];
  const at = (x: number): Position => ({ x, y: meanY + slope * (x - meanX) });
  const xs = points.map(({ x }) => x);
  return [{ ends: [at(Math.min(...xs)), at(Math.max(...xs))], colour }];
}

type Scale = ScaleLinear<number, number>;
export type Tick = [value: number, label: string];

function scaleOf(values: number[], from: number, to: number): Scale {
  const [least, most] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const margin = 0.05 * (most - least) || 0.5;
  return scaleLinear([least - margin, most + margin], [from, to]);
}

/** Whole values get whole ticks. */
function ticksOf(scale: Scale, values: number[], most: number): Tick[] {
  const whole = values.every(Number.isInteger);
  return scale
    .ticks(most)
    .filter((tick) => !whole || Number.isInteger(tick))
    .map((tick) => [tick, exact(tick)]);
}

const widthOf = (texts: string[]): number =>
  LETTER * Math.max(0, ...texts.map((text) => text.length));
const labelWidth = (ticks: Tick[]): number => widthOf(ticks.map(([, label]) => label));

function ticksThatFit(scale: Scale, values: number[]): Tick[] {
  const fits = (ticks: Tick[]): boolean =>
    ticks.length < 2 ||
    scale(ticks[1]?.[0] ?? 0) - scale(ticks[0]?.[0] ?? 0) > labelWidth(ticks) + 8;
  return [6, 4, 3, 2, 1].map((most) => ticksOf(scale, values, most)).find(fits) ?? [];
}

const paint = (colour: string, hollow = false): { fill: string; stroke: string } =>
  hollow ? { fill: "#fff", stroke: colour } : { fill: colour, stroke: "#fff" };

function Lines({ lines }: { lines: string[] }): JSX.Element {
  return (
    <text>
      {lines.map((line, index) => (
        <tspan x="0" y={LINE * index}>
          {line}
        </tspan>
      ))}
    </text>
  );
}

/** No label is cut: long ones take more of the width, and then more lines. */
function layOutLegend(title: string | null, entries: LegendEntry[]): [JSX.Element, number] {
  const fitting = Math.floor((WIDTH - 20) / (widthOf(entries.map(({ label }) => label)) + 26));
  const columns = Math.max(1, Math.min(fitting, 5));
  const heading = wrapped(title ?? "", 44);
  let bottom = LINE * heading.length + (title ? 3 : 0);
  let top = bottom;
  const keys = entries.map(({ label, colour, shape }, index) => {
    const lines = wrapped(label, 46);
    if (index % columns === 0) [top, bottom] = [bottom, bottom + LINE * lines.length + 3];
    return (
      <g
        class="key"
        transform={`translate(${30 + ((index % columns) * (WIDTH - 20)) / columns} ${top})`}
      >
        <circle cx="-10" cy="-4" r="4.5" {...paint(colour, shape === "ring")} />
        <Lines lines={lines} />
      </g>
    );
  });
  const legend = (
    <>
      <g class="key-title" font-weight="600" transform="translate(15)">
        <Lines lines={heading} />
      </g>
      {keys}
    </>
  );
  return [legend, bottom];
}

interface Props {
  name: string;
  titles: [x: string, y: string];
  marks: Mark[];
  segments: Segment[];
  /** In place of numbers along x. */
  categories?: Tick[];
  legend: LegendEntry[];
  legendTitle: string | null;
  /** Of the area within the axes. */
  height: number;
  /** For saving: the files' name, and the values as a table. */
  stem: string;
  table: () => string;
}

export function Plot({ marks, titles, categories, ...props }: Props): JSX.Element {
  const svg = useRef<SVGSVGElement>(null);
  const saving = useAction();
  const bottom = TOP + props.height;
  const [xs, ys] = [marks.map(({ x }) => x), marks.map(({ y }) => y)];
  const toY = scaleOf(ys, bottom, TOP);
  const yTicks = ticksOf(toY, ys, props.height / 45);
  const yTitle = wrapped(titles[1], Math.floor(props.height / 7.5));
  const left = LINE * yTitle.length + 14 + labelWidth(yTicks);
  const xTitle = wrapped(titles[0], Math.floor((RIGHT - left) / 7.5));
  const toX = scaleOf(categories ? [-0.4, categories.length - 0.6] : xs, left, RIGHT);
  const crowded = categories && labelWidth(categories) > toX(1) - toX(0) - 4;
  const xTicks = crowded ? [] : (categories ?? ticksThatFit(toX, xs));
  // Categories that stand at their ticks need no legend.
  const [legend, legendHeight] = layOutLegend(
    props.legendTitle,
    categories && !crowded ? [] : props.legend,
  );
  const legendTop = bottom + 40 + LINE * xTitle.length;
  const height = legendTop + legendHeight - 8;
  const radius = marks.length > 1000 ? 2 : marks.length > 250 ? 3 : 3.8;
  const savePng = async (): Promise<void> =>
    save(await toPng(markup(svg.current), 4), props.stem, "png");
  return (
    <>
      <svg
        class="scatter"
        ref={svg}
        role="img"
        aria-label={props.name}
        width={WIDTH}
        height={height}
        viewBox={`0 0 ${WIDTH} ${height}`}
        font-family={FONT}
        font-size="11"
        fill={MUTED}
      >
        <rect width={WIDTH} height={height} fill="#fff" />
        {xTicks.map(([tick, label]) => (
          <g class="x-tick" transform={`translate(${toX(tick)})`}>
            {!categories && <line y1={TOP} y2={bottom} stroke={GRID} />}
            <text
              x={Math.min(0, WIDTH - toX(tick) - widthOf([label]) / 2)}
              y={bottom + 15}
              text-anchor="middle"
            >
              {label}
            </text>
          </g>
        ))}
        {yTicks.map(([tick, label]) => (
          <g class="y-tick" transform={`translate(0 ${toY(tick)})`}>
            <line x1={left} x2={RIGHT} stroke={GRID} />
            <text x={left - 6} y={4} text-anchor="end">
              {label}
            </text>
          </g>
        ))}
        <path d={`M${left} ${TOP}V${bottom}H${RIGHT}`} fill="none" stroke={NEUTRAL} />
        <g class="axis-titles" fill={INK} font-size="12" font-weight="600" text-anchor="middle">
          <g transform={`translate(${(left + RIGHT) / 2} ${bottom + 34})`}>
            <Lines lines={xTitle} />
          </g>
          <g transform={`translate(13 ${(TOP + bottom) / 2}) rotate(-90)`}>
            <Lines lines={yTitle} />
          </g>
        </g>
        <g class="points" fill-opacity="0.85">
          {marks.map(({ x, y, colour, hollow, title, onClick }) => (
            <circle
              cx={toX(x)}
              cy={toY(y)}
              r={radius}
              stroke-width={hollow ? 1.2 : 0.5}
              cursor={onClick && "pointer"}
              onClick={onClick}
              {...paint(colour, hollow)}
            >
              <title>{title}</title>
            </circle>
          ))}
        </g>
        <clipPath id="plot">
          <rect x={left} y={TOP} width={RIGHT - left} height={bottom - TOP} />
        </clipPath>
        <g stroke-width="1.5" clip-path="url(#plot)" pointer-events="none">
          {props.segments.map(({ ends: [from, to], colour, dashed }) => (
            <line
              x1={toX(from.x)}
              y1={toY(from.y)}
              x2={toX(to.x)}
              y2={toY(to.y)}
              stroke={colour}
              stroke-dasharray={dashed ? "5 4" : undefined}
            />
          ))}
        </g>
        <g fill={INK} transform={`translate(0 ${legendTop})`}>
          {legend}
        </g>
      </svg>
      <div class="row saving">
        <button class="link" onClick={() => saving.run(savePng)}>
          Save PNG
        </button>
        <button class="link" onClick={() => save(markup(svg.current), props.stem, "svg")}>
          Save SVG
        </button>
        <button class="link" onClick={() => save(props.table(), props.stem, "tsv")}>
          Save values
        </button>
      </div>
      <Problem cause={saving.error} />
    </>
  );
}
