import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { moduleColour } from "../colours";
import { count, counted } from "../format";
import { useAction, useLoad } from "../hooks";
import type { Gene, Page } from "../types";
import { Problem, Swatch } from "../widgets";

const SUGGESTIONS = 10;

interface Props {
  network: string;
  onGene: (gene: string) => void;
  onList: (genes: string[]) => void;
}

export function Search({ network, onGene, onList }: Props): JSX.Element {
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const entering = useAction();
  const query = { search: text.trim(), limit: SUGGESTIONS };
  const search = (signal?: AbortSignal): Promise<Page<Gene>> =>
    call(["networks", network, "genes"], { query, signal });
  const { value, error, loading } = useLoad(search, query, 80);
  const genes = value?.items ?? [];

  const type = (typed: string): void => {
    setText(typed);
    setActive(0);
    setOpen(typed !== "");
  };
  const choose = (gene: Gene): void => {
    type("");
    onGene(gene.name);
  };
  // Enter may come before the answer to what was typed.
  const enter = async (): Promise<void> => {
    const gene = (loading ? (await search()).items : genes)[active];
    if (gene) choose(gene);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && open) entering.run(enter);
    if (event.key === "Escape") setOpen(false);
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    setOpen(true);
    setActive((active + genes.length + (event.key === "ArrowDown" ? 1 : -1)) % (genes.length || 1));
  };
  const onPaste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    const names = pasted
      .split(/[\r\n\t]+/)
      .map((name) => name.trim())
      .filter(Boolean);
    if (names.length < 2) return;
    event.preventDefault();
    type("");
    onList(names);
  };

  return (
    <div class="search">
      <input
        type="search"
        role="combobox"
        list={undefined}
        aria-label="Search for a gene"
        aria-expanded={open}
        aria-controls="suggestions"
        aria-activedescendant={open ? `suggestion-${active}` : undefined}
        placeholder="Find a gene, or paste a list"
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {open && (
        <div
          class="popup"
          id="suggestions"
          role="listbox"
          aria-busy={loading}
          onMouseDown={(event) => event.preventDefault()}
        >
          {genes.map((gene, index) => (
            <div
              class="item"
              id={`suggestion-${index}`}
              role="option"
              aria-selected={index === active}
              onClick={() => choose(gene)}
            >
              <Swatch colour={moduleColour(gene.module)} />
              <span class="name" title={gene.name}>
                {gene.name}
              </span>
              <small>{counted(gene.degree, "edge")}</small>
            </div>
          ))}
          {value?.total === 0 && <p class="hint">No gene's name holds this text.</p>}
          {value && value.total > genes.length && (
            <p class="hint">and {count(value.total - genes.length)} more</p>
          )}
          <Problem cause={error ?? entering.error} />
        </div>
      )}
    </div>
  );
}
