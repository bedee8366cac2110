import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../hooks";
import { save, toPng } from "../save";
import { Problem } from "../widgets";
import { picture } from "./picture";
import type { Position, Scene } from "./scene";
import { edgeTable, geneTable, graphml } from "./tables";

interface MenuProps {
  label: string;
  disabled?: boolean;
  children: ComponentChildren;
}

function Menu({ label, disabled, children }: MenuProps): JSX.Element {
  const [open, setOpen] = useState(false);
  const menu = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const close = (event: Event): void => {
      if (!menu.current?.contains(event.target as Node)) setOpen(false);
    };
    addEventListener("pointerdown", close);
    return () => removeEventListener("pointerdown", close);
  }, []);
  return (
    <div class="menu" ref={menu} onKeyDown={(event) => setOpen(open && event.key !== "Escape")}>
      <button aria-expanded={open} disabled={disabled} onClick={() => setOpen(!open)}>
        {label}
      </button>
      {open && <div class="popup">{children}</div>}
    </div>
  );
}

function Link({ fragment }: { fragment: string }): JSX.Element {
  const address = location.origin + location.pathname + fragment;
  const [copied, setCopied] = useState<string>();
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(address);
    setCopied(address);
  };
  const { run, error } = useAction();
  return (
    <div class="share">
      <div class="row">
        <input
          readOnly
          aria-label="Link to this view"
          value={address}
          onFocus={(event) => event.currentTarget.select()}
        />
        {isSecureContext && (
          <button class="primary" onClick={() => run(copy)}>
            {copied === address ? "Copied" : "Copy"}
          </button>
        )}
      </div>
      <Problem cause={error && "The browser refused. Select the link, and copy it by hand."} />
      <p class="hint">
        The link holds the genes, filters and selection, but not the token. Whoever opens it needs
        the token too.
      </p>
    </div>
  );
}

export function ShareMenu({ fragment }: { fragment: string }): JSX.Element {
  return (
    <Menu label="Share">
      <Link fragment={fragment} />
    </Menu>
  );
}

interface ExportProps {
  name: string;
  caption: string;
  labels: boolean;
  scene?: Scene;
  positions: Position[];
}

export function ExportMenu({ name, caption, labels, scene, positions }: ExportProps): JSX.Element {
  const { run, error } = useAction();
  const svg = (shown: Scene): string => picture(shown, positions, labels, `${name} · ${caption}`);
  const formats: [
    label: string,
    extension: string,
    make: (shown: Scene) => string | Promise<Blob>,
  ][] = [
    ["Picture (PNG)", "png", (shown) => toPng(svg(shown), 2)],
    ["Picture (SVG)", "svg", svg],
    ["Table of edges (TSV)", "edges.tsv", (shown) => edgeTable(shown.subgraph)],
    ["Table of genes (TSV)", "genes.tsv", (shown) => geneTable(shown.subgraph)],
    ["GraphML", "graphml", (shown) => graphml(shown.subgraph, positions)],
  ];
  const stem = `${name.replace(/\.\w+$/, "")}-view`;
  return (
    <Menu label="Export" disabled={!scene?.dots.length}>
      {scene &&
        formats.map(([label, extension, make]) => (
          <button
            class="item"
            onClick={() => run(async () => save(await make(scene), stem, extension))}
          >
            {label}
          </button>
        ))}
      <Problem cause={error} />
    </Menu>
  );
}
