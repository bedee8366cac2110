// A scene as SVG, with its legend and caption, for a slide or a paper.

import { FONT, INK, type LegendEntry, MUTED } from "../colours";
import { wrapped } from "../format";
import { xml } from "../save";
import { dotStyle, type Emphasis, lineStyle, type Style } from "./emphasis";
import { placeLabels } from "./labels";
import type { Dot, Position, Scene } from "./scene";

const WIDTH = 1200;
const HEIGHT = 900;
const MARGIN = 60;
const LEGEND_WIDTH = 220;

type Placer = (dot: Dot) => Position;

function fitted(positions: Position[]): Placer {
  const xs = positions.map(({ x }) => x);
  const ys = positions.map(({ y }) => y);
  const [left, right, low, high] = [
    Math.min(...xs),
    Math.max(...xs),
    Math.min(...ys),
    Math.max(...ys),
  ];
  const width = WIDTH - LEGEND_WIDTH;
  const scale = Math.min(
    (width - 2 * MARGIN) / (right - left || 1),
    (HEIGHT - 2 * MARGIN) / (high - low || 1),
  );
  const tenths = (value: number): number => Math.round(10 * value) / 10;
  return ({ index }) => ({
    x: tenths(width / 2 + scale * ((xs[index] ?? 0) - (left + right) / 2)),
    y: tenths(HEIGHT / 2 - scale * ((ys[index] ?? 0) - (low + high) / 2)),
  });
}

function labels({ named, selected }: Emphasis, at: Placer): string[] {
  const marks = named.map((dot) => ({
    ...at(dot),
    text: dot.label,
    radius: dot.radius,
    bold: dot.bold || selected.includes(dot),
  }));
  return placeLabels(marks, WIDTH - LEGEND_WIDTH).map(
    ({ x, y, text, bold }) =>
      `<text x="${x}" y="${y}"${bold ? ' font-weight="600"' : ""}>${xml(text)}</text>`,
  );
}

function legendRow({ label, colour, shape }: LegendEntry, row: number): string {
  const [x, y] = [WIDTH - LEGEND_WIDTH + 30, MARGIN + 22 * row];
  const fill = colour === "transparent" ? "none" : colour;
  const mark =
    shape === "line"
      ? `<rect x="${x - 8}" y="${y - 1.5}" width="16" height="3" fill="${fill}"/>`
      : `<rect x="${x - 6}" y="${y - 6}" width="12" height="12" rx="6" fill="${fill}"/>`;
  return `${mark}<text x="${x + 14}" y="${y + 4}">${xml(label)}</text>`;
}

function layered<Item>(items: Item[], style: (item: Item) => Style): [Item, Style][] {
  return items
    .map((item): [Item, Style] => [item, style(item)])
    .sort((a, b) => a[1].layer - b[1].layer);
}

export function picture(
  scene: Scene,
  positions: Position[],
  emphasis: Emphasis,
  caption: string,
): string {
  const at = fitted(positions);
  const ring = (dot: Dot): string =>
    emphasis.selected.includes(dot) ? ` stroke="${INK}" stroke-width="2"` : "";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="${FONT}" fill="${INK}">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    '<g id="edges">',
    ...layered(scene.lines, (line) => lineStyle(emphasis, line)).map(
      ([{ from, to }, { colour, size }]) =>
        `<line x1="${at(from).x}" y1="${at(from).y}" x2="${at(to).x}" y2="${at(to).y}" stroke="${colour}" stroke-width="${size.toFixed(2)}"/>`,
    ),
    '</g><g id="genes" stroke="#fff">',
    ...layered(scene.dots, (dot) => dotStyle(emphasis, dot)).map(
      ([dot, { colour }]) =>
        `<circle cx="${at(dot).x}" cy="${at(dot).y}" r="${dot.radius.toFixed(1)}" fill="${colour}"${ring(dot)}><title>${xml(dot.gene.name)}</title></circle>`,
    ),
    '</g><g id="labels" font-size="11" stroke="#fff" stroke-width="2.5" stroke-linejoin="round" paint-order="stroke">',
    ...labels(emphasis, at),
    '</g><g id="legend" font-size="13">',
    ...scene.legend.map(legendRow),
    ...wrapped(caption, 160)
      .reverse()
      .map(
        (line, row) =>
          `<text x="20" y="${HEIGHT - 16 - 17 * row}" fill="${MUTED}">${xml(line)}</text>`,
      ),
    "</g></svg>\n",
  ].join("\n");
}
