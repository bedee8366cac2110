import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { correlation, counted, geneLabel, measure } from "../format";
import { Problem } from "../widgets";
import { type Handlers, type Hover, Renderer } from "./renderer";
import type { Position, Scene } from "./scene";
import type { Selection } from "./view";

const NO_WEBGL =
  "This browser has WebGL turned off, so it cannot draw the network. Search, tables, scatter plots and exported pictures still work.";

interface Props extends Omit<Handlers, "onHover"> {
  scene: Scene;
  positions: Position[];
  selected: Selection;
  labels: boolean;
}

function Tooltip({ target, x, y }: Hover): JSX.Element {
  return (
    <div class="tooltip" style={{ left: `${x}px`, top: `${y}px` }}>
      {"gene" in target ? (
        <>
          <b>{geneLabel(target.gene)}</b>
          {geneLabel(target.gene) !== target.gene.name && <div>{target.gene.name}</div>}
          {counted(target.gene.degree, "edge")}
          {target.gene.module !== null && `, module ${target.gene.module}`}
        </>
      ) : (
        <>
          <b>
            {geneLabel(target.from.gene)} – {geneLabel(target.to.gene)}
          </b>
          {target.edges.map(({ r, q, size, score, rank }) => (
            <div>
              r = {correlation(r)} in {counted(size, "sample")}
              {rank !== null && `, score ${correlation(score)}, rank ${rank}`}
              {q !== null && `, q = ${measure(q, 2)}`}
            </div>
          ))}
        </>
      )}
    </div>
  );
}

export function Canvas(props: Props): JSX.Element {
  const { scene, positions, selected, labels } = props;
  const container = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  const [renderer, setRenderer] = useState<Renderer | null>();
  const [hover, setHover] = useState<Hover | null>(null);

  useLayoutEffect(() => {
    if (!container.current) return;
    try {
      const made = new Renderer(container.current, {
        onSelect: (selection) => latest.current.onSelect(selection),
        onGrow: (gene) => latest.current.onGrow(gene),
        onHover: setHover,
      });
      setRenderer(made);
      return () => made.close();
    } catch (error) {
      console.warn(error);
      setRenderer(null);
    }
  }, []);
  useLayoutEffect(
    () => renderer?.show(scene, positions, selected, labels),
    [renderer, scene, positions, selected, labels],
  );

  return (
    <>
      <div
        class="canvas"
        ref={container}
        role="img"
        aria-label="The network"
        style={{ cursor: hover ? "pointer" : "grab" }}
      />
      {renderer === null && (
        <div class="centre">
          <Problem cause={NO_WEBGL} />
        </div>
      )}
      {hover && <Tooltip {...hover} />}
      {renderer && (
        <div class="zoom">
          <button aria-label="Zoom in" onClick={() => renderer.zoom(1.5)}>
            +
          </button>
          <button aria-label="Zoom out" onClick={() => renderer.zoom(1 / 1.5)}>
            −
          </button>
          <button onClick={() => renderer.fit()}>Fit</button>
        </div>
      )}
    </>
  );
}
