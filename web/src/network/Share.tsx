import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../hooks";
import { save, toPng } from "../save";
import { Problem } from "../widgets";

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

export type Format = [label: string, extension: string, make: () => string | Promise<Blob>];

export const pictureFormats = (svg: () => string): Format[] => [
  ["Picture (PNG)", "png", () => toPng(svg(), 2)],
  ["Picture (SVG)", "svg", svg],
];

export function ExportMenu({ name, formats }: { name: string; formats: Format[] }): JSX.Element {
  const { run, error } = useAction();
  const stem = `${name.replace(/\.\w+$/, "")}-view`;
  return (
    <Menu label="Export" disabled={formats.length === 0}>
      {formats.map(([label, extension, make]) => (
        <button class="item" onClick={() => run(async () => save(await make(), stem, extension))}>
          {label}
        </button>
      ))}
      <Problem cause={error} />
    </Menu>
  );
}
