import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { JSX, Ref } from "preact";
import { FONT, INK, type LegendEntry, MUTED, NEUTRAL } from "../colours";
import { measure, shortened } from "../format";
import type { Pair } from "../types";
import { clusterColour, type Groups } from "./groups";

const WIDTH = 360;
const [LEFT, RIGHT, TOP, BOTTOM] = [52, 350, 10, 290];
const LEGEND_TOP = BOTTOM + 56;
const LEGEND_ROW = 18;
const GRID = "#e9edf2";

interface Position {
  x: number;
  y: number;
}

function axis(values: number[], from: number, to: number): ScaleLinear<number, number> {
  const [least, most] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const margin = 0.05 * (most - least) || 0.5;
  return scaleLinear([least - margin, most + margin], [from, to]);
}

/** The least-squares line of y on x, across the points' range of x. */
function trend(points: Position[]): [Position, Position] | null {
  const mean = (get: (point: Position) => number): number =>
    points.reduce((sum, point) => sum + get(point), 0) / points.length;
  const [meanX, meanY] = [mean(({ x }) => x), mean(({ y }) => y)];
  const slope = mean(({ x, y }) => (x - meanX) * (y - meanY)) / mean(({ x }) => (x - meanX) ** 2);
  if (!Number.isFinite(slope)) return null;
  const at = (x: number): Position => ({ x, y: meanY + slope * (x - meanX) });
  const xs = points.map(({ x }) => x);
  return [at(Math.min(...xs)), at(Math.max(...xs))];
}

const paint = (colour: string, hollow: boolean): { fill: string; stroke: string } =>
  hollow ? { fill: "#fff", stroke: colour } : { fill: colour, stroke: "#fff" };

interface Props {
  pair: Pair;
  groups: Groups;
  byCluster: boolean;
  svg: Ref<SVGSVGElement>;
}

/** Styled by attributes alone, so that a saved copy looks the same. */
export function Scatter({ pair, groups, byCluster, svg }: Props): JSX.Element {
  const points = pair.points.flatMap(({ x, y, ...rest }, index) =>
    x === null || y === null ? [] : { x, y, index, ...rest },
  );
  const toX = axis(
    points.map(({ x }) => x),
    LEFT,
    RIGHT,
  );
  const toY = axis(
    points.map(({ y }) => y),
    BOTTOM,
    TOP,
  );
  const legend: LegendEntry[] = [...groups.legend];
  if (points.some(({ status }) => status !== "used"))
    legend.push({ label: "Left out of r", colour: NEUTRAL, shape: "ring" });
  const columns = legend.every(({ label }) => label.length <= 13) ? 3 : 2;
  const height = LEGEND_TOP + LEGEND_ROW * Math.ceil(legend.length / columns) - 6;
  const radius = points.length > 1000 ? 2 : points.length > 250 ? 3 : 3.8;
  return (
    <svg
      class="scatter"
      ref={svg}
      role="img"
      aria-label="Scatter plot"
      width={WIDTH}
      height={height}
      viewBox={`0 0 ${WIDTH} ${height}`}
      font-family={FONT}
      font-size="11"
      fill={MUTED}
    >
      <rect width={WIDTH} height={height} fill="#fff" />
      {toX.ticks(6).map((tick) => (
        <g transform={`translate(${toX(tick)})`}>
          <line y1={TOP} y2={BOTTOM} stroke={GRID} />
          <text y={BOTTOM + 15} text-anchor="middle">
            {measure(tick, 6)}
          </text>
        </g>
      ))}
      {toY.ticks(6).map((tick) => (
        <g transform={`translate(0 ${toY(tick)})`}>
          <line x1={LEFT} x2={RIGHT} stroke={GRID} />
          <text x={LEFT - 6} y={4} text-anchor="end">
            {measure(tick, 6)}
          </text>
        </g>
      ))}
      <path d={`M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}`} fill="none" stroke={NEUTRAL} />
      <g fill={INK} font-size="12" font-weight="600" text-anchor="middle">
        <text x={(LEFT + RIGHT) / 2} y={BOTTOM + 34}>
          {shortened(pair.x, 40)}
        </text>
        <text transform={`translate(13 ${(TOP + BOTTOM) / 2}) rotate(-90)`}>
          {shortened(pair.y, 38)}
        </text>
      </g>
      <g class="points" fill-opacity="0.85">
        {points.map(({ x, y, index, sample, status }) => (
          <circle
            cx={toX(x)}
            cy={toY(y)}
            r={radius}
            stroke-width={status === "used" ? 0.5 : 1.2}
            {...paint(groups.colours[index] ?? NEUTRAL, status !== "used")}
          >
            <title>{`${sample}\n${groups.labels[index] ?? ""}\n${measure(x)}, ${measure(y)}${status === "used" ? "" : ` (${status})`}`}</title>
          </circle>
        ))}
      </g>
      <clipPath id="plot">
        <rect x={LEFT} y={TOP} width={RIGHT - LEFT} height={BOTTOM - TOP} />
      </clipPath>
      {pair.clusters.map(({ cluster, is_edge }) => {
        const ends =
          is_edge &&
          trend(points.filter((point) => point.cluster === cluster && point.status === "used"));
        return (
          ends && (
            <line
              x1={toX(ends[0].x)}
              y1={toY(ends[0].y)}
              x2={toX(ends[1].x)}
              y2={toY(ends[1].y)}
              stroke={byCluster ? clusterColour(cluster) : INK}
              stroke-width="1.5"
              clip-path="url(#plot)"
            />
          )
        );
      })}
      {legend.map(({ label, colour, shape }, index) => (
        <g
          class="key"
          transform={`translate(${20 + ((index % columns) * (WIDTH - 20)) / columns} ${LEGEND_TOP + LEGEND_ROW * Math.floor(index / columns)})`}
        >
          <circle r="4.5" {...paint(colour, shape === "ring")} />
          <text x="10" y="4" fill={INK}>
            {shortened(label, 24)}
          </text>
        </g>
      ))}
    </svg>
  );
}
