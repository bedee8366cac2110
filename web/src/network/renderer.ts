// Draws a scene with sigma.js, and turns the pointer's moves into genes and pairs.

import Graph from "graphology";
import Sigma from "sigma";
import type { EdgeDisplayData, NodeDisplayData } from "sigma/types";
import { FONT, INK } from "../colours";
import { dotStyle, emphasise, lineStyle, NO_EMPHASIS } from "./emphasis";
import { placeLabels } from "./labels";
import type { Dot, Line, Position, Scene } from "./scene";
import type { Selection } from "./view";

export interface Hover extends Position {
  target: Dot | Line;
}

export interface Handlers {
  onSelect: (selection: Selection) => void;
  onGrow: (gene: string) => void;
  onHover: (hover: Hover | null) => void;
}

interface NodeData extends Position {
  dot: Dot;
}
interface EdgeData {
  line: Line;
}

const REACH_PIXELS = 6;
/** With no GPU, more lines than this are too slow to follow the pointer. */
const MOST_MOVING_LINES = 1000;
const DOUBLE_CLICK_MS = 300;
/** sigma.js blurs this much of a line's width away. */
const FEATHER = 0.9;

function drawRing(
  context: CanvasRenderingContext2D,
  { x, y, size }: Position & { size: number },
): void {
  context.beginPath();
  context.arc(x, y, size + 1.5, 0, 2 * Math.PI);
  context.lineWidth = 2;
  context.strokeStyle = INK;
  context.stroke();
}

function isDrawnInSoftware(canvas?: HTMLCanvasElement): boolean {
  const gl = canvas?.getContext("webgl2") ?? canvas?.getContext("webgl");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = info ? String(gl?.getParameter(info.UNMASKED_RENDERER_WEBGL)) : "";
  return /swiftshader|llvmpipe|basic render/i.test(name);
}

function distanceToSegment(point: Position, from: Position, to: Position): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.sqrt((point.x - from.x - share * dx) ** 2 + (point.y - from.y - share * dy) ** 2);
}

export class Renderer {
  private readonly graph = new Graph<NodeData, EdgeData>({ type: "undirected" });
  private readonly sigma: Sigma<NodeData, EdgeData>;
  private readonly observer: ResizeObserver;
  private scene?: Scene;
  private positions: Position[] = [];
  private emphasis = NO_EMPHASIS;
  private clickTimer = 0;
  private dragged: Dot | null = null;
  private pressedAt: Position = { x: 0, y: 0 };

  constructor(container: HTMLElement, handlers: Handlers) {
    this.sigma = new Sigma(this.graph, container, {
      allowInvalidContainer: true,
      zIndex: true,
      stagePadding: 60,
      minEdgeThickness: FEATHER + 0.4,
      minCameraRatio: 0.02,
      maxCameraRatio: 4,
      enableCameraRotation: false,
      doubleClickTimeout: DOUBLE_CLICK_MS,
      renderLabels: false,
      defaultDrawNodeHover: drawRing,
      nodeReducer: (_, data) => this.nodeStyle(data),
      edgeReducer: (_, { line }) => this.edgeStyle(line),
    });
    this.observer = new ResizeObserver(() => this.sigma.scheduleRefresh());
    this.observer.observe(container);
    this.sigma.on("afterRender", () => this.drawNames());
    this.listen(handlers);
  }

  show(scene: Scene, positions: Position[], selection: Selection, labels: boolean): void {
    const moved = positions !== this.positions;
    this.positions = positions;
    if (moved) this.sigma.setCustomBBox(null);
    if (scene.subgraph !== this.scene?.subgraph)
      this.sigma.getCamera().setState({ x: 0.5, y: 0.5, ratio: 1 });
    this.emphasis = emphasise(scene, selection, labels);
    if (scene !== this.scene) {
      this.scene = scene;
      this.graph.clear();
      const software = isDrawnInSoftware(this.sigma.getCanvases().edges);
      this.sigma.setSetting("hideEdgesOnMove", software && scene.lines.length > MOST_MOVING_LINES);
      for (const dot of scene.dots) this.graph.addNode(dot.index, { dot, ...this.at(dot) });
      for (const line of scene.lines)
        this.graph.mergeEdge(line.from.index, line.to.index, { line });
    } else if (moved) {
      this.graph.updateEachNodeAttributes((_, { dot }) => ({ dot, ...this.at(dot) }));
    }
    this.sigma.scheduleRefresh();
  }

  zoom(factor: number): void {
    void this.sigma.getCamera().animatedZoom({ factor, duration: 150 });
  }

  fit(): void {
    this.sigma.setCustomBBox(null).scheduleRefresh();
    void this.sigma.getCamera().animatedReset({ duration: 150 });
  }

  close(): void {
    clearTimeout(this.clickTimer);
    this.observer.disconnect();
    this.sigma.kill();
  }

  private at(dot: Dot): Position {
    return this.positions[dot.index] ?? { x: 0, y: 0 };
  }

  private drawNames(): void {
    const context = this.sigma.getCanvases().labels?.getContext("2d");
    if (!context) return;
    const { width, height } = this.sigma.getDimensions();
    const marks = this.emphasis.named
      .map((dot) => ({
        ...this.sigma.graphToViewport(this.at(dot)),
        text: dot.label,
        radius: this.sigma.scaleSize(dot.radius),
        bold: dot.bold || this.emphasis.selected.includes(dot),
      }))
      .filter(({ x, y }) => x > 0 && x < width && y > 0 && y < height);
    Object.assign(context, {
      lineJoin: "round",
      lineWidth: 3,
      strokeStyle: "#ffffffe0",
      fillStyle: INK,
    });
    for (const { text, x, y, bold } of placeLabels(marks, width)) {
      context.font = `${bold ? "600 12px" : "11px"} ${FONT}`;
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }
  }

  private nodeStyle({ dot, x, y }: NodeData): Partial<NodeDisplayData> {
    const { colour, size, layer } = dotStyle(this.emphasis, dot);
    const highlighted = this.emphasis.selected.includes(dot);
    return { x, y, size, color: colour, highlighted, zIndex: layer };
  }

  private edgeStyle(line: Line): Partial<EdgeDisplayData> {
    const { colour, size, layer } = lineStyle(this.emphasis, line);
    return { color: colour, size: FEATHER + size, zIndex: layer };
  }

  /** sigma.js picks by the pixel, which is too exact for a thin line; this takes the nearest. */
  private pick(pointer: Position): Dot | Line | null {
    const point = this.sigma.viewportToGraph(pointer);
    const aside = this.sigma.viewportToGraph({ x: pointer.x + 1, y: pointer.y });
    const pixel = Math.abs(aside.x - point.x);
    let best: Dot | Line | null = null;
    let least = 2;
    for (const dot of this.scene?.dots ?? []) {
      const { x, y } = this.at(dot);
      const gap = Math.hypot(x - point.x, y - point.y) / pixel - this.sigma.scaleSize(dot.radius);
      if (gap < least) [best, least] = [dot, gap];
    }
    if (best) return best;
    least = REACH_PIXELS;
    for (const line of this.scene?.lines ?? []) {
      const gap = distanceToSegment(point, this.at(line.from), this.at(line.to)) / pixel;
      if (gap < least) [best, least] = [line, gap];
    }
    return best;
  }

  private listen({ onSelect, onGrow, onHover }: Handlers): void {
    const mouse = this.sigma.getMouseCaptor();
    let clicked: Dot | Line | null = null;
    const click = (point: Position): void => {
      const target = (clicked = this.pick(point));
      onHover(null);
      clearTimeout(this.clickTimer);
      if (!target) onSelect([]);
      else if ("edges" in target) onSelect([target.from.gene.name, target.to.gene.name]);
      // At once, the gene's panel could open under the second click of two.
      else this.clickTimer = setTimeout(() => onSelect([target.gene.name]), DOUBLE_CLICK_MS);
    };
    // The end of a drag counts as a click in sigma.js, and so as the first of two.
    let afterDrag = false;
    mouse.on("click", (event) => {
      const { x, y } = this.pressedAt;
      afterDrag = Math.hypot(event.x - x, event.y - y) >= REACH_PIXELS;
      if (!afterDrag) click(event);
    });
    this.sigma.getTouchCaptor().on("tap", ({ touches, previousTouches }) => {
      const touch = touches[0] ?? previousTouches[0];
      if (touch) click(touch);
    });
    mouse.on("doubleClick", (event) => {
      if (afterDrag) {
        event.preventSigmaDefault();
        click(event);
      } else if (clicked && "gene" in clicked) {
        event.preventSigmaDefault();
        clearTimeout(this.clickTimer);
        onGrow(clicked.gene.name);
      }
    });
    mouse.on("mousedown", (event) => {
      const target = this.pick(event);
      this.pressedAt = { x: event.x, y: event.y };
      this.dragged = target && "gene" in target ? target : null;
      if (this.dragged && !this.sigma.getCustomBBox())
        this.sigma.setCustomBBox(this.sigma.getBBox());
    });
    mouse.on("mouseup", () => (this.dragged = null));
    mouse.on("mouseleave", () => onHover(null));
    mouse.on("wheel", () => onHover(null));
    mouse.on("mousemove", (event) => {
      const target = mouse.isMouseDown ? null : this.pick(event);
      onHover(target && { target, x: event.x, y: event.y });
    });
    mouse.on("mousemovebody", (event) => {
      if (!this.dragged || !this.graph.hasNode(this.dragged.index)) return;
      event.preventSigmaDefault();
      const position = this.sigma.viewportToGraph(event);
      this.positions[this.dragged.index] = position;
      this.graph.mergeNodeAttributes(this.dragged.index, position);
    });
  }
}
