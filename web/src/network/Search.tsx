import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { moduleColour } from "../colours";
import { count, counted, geneLabel } from "../format";
import { useAction, useLoad } from "../hooks";
import type { Gene, Page } from "../types";
import { Failure, Problem, Swatch } from "../widgets";
import { looksLikeList, readList } from "./list";

const SUGGESTIONS = 10;

interface Props {
  network: string;
  onGene: (gene: string) => void;
  /** The names that are unknown are among them. */
  onList: (names: string[]) => void;
}

export function Search({ network, onGene, onList }: Props): JSX.Element {
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const entering = useAction();
  const search = (typed: string, signal?: AbortSignal): Promise<Page<Gene>> =>
    call(["networks", network, "genes"], {
      query: { search: typed.trim(), limit: SUGGESTIONS },
      signal,
    });
  const found = useLoad((signal) => search(text, signal), text.trim(), 80);
  const { value, loading } = found;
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
  const list = (names: string[]): void => {
    type("");
    onList(names);
  };
  // Enter may come before the answer to what was typed.
  const enter = async (typed: string): Promise<void> => {
    const gene = (await search(typed)).items[typed === text ? active : 0];
    if (gene) choose(gene);
    else {
      const { genes: known, unknown } = await readList(network, typed);
      if (known.length > 0 || unknown.length > 1) list([...known, ...unknown]);
    }
  };
  // One line that names no gene may be some words to search for.
  const paste = async (pasted: string): Promise<void> => {
    type(pasted.replace(/\s+/g, " ").trim());
    const { genes: known, unknown } = await readList(network, pasted);
    if (known.length > 0 || /\S\s*[\n\t,;]\s*\S/.test(pasted)) list([...known, ...unknown]);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const typed = (event.currentTarget as HTMLInputElement).value;
    if (event.key === "Enter" && (open || typed)) entering.run(() => enter(typed));
    if (event.key === "Escape") setOpen(false);
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    setOpen(true);
    setActive((active + genes.length + (event.key === "ArrowDown" ? 1 : -1)) % (genes.length || 1));
  };
  const onPaste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!looksLikeList(pasted)) return;
    event.preventDefault();
    entering.run(() => paste(pasted));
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
              <span class="name" title={[gene.name, gene.description ?? []].flat().join("\n")}>
                {geneLabel(gene)}
                {gene.symbol !== null && gene.symbol !== gene.name && <small>{gene.name}</small>}
              </span>
              <small>{counted(gene.degree, "edge")}</small>
            </div>
          ))}
          {value?.total === 0 && (
            <p class="hint">
              {looksLikeList(text)
                ? "Press Enter to read this as a list."
                : "No gene's name holds this text."}
            </p>
          )}
          {value && value.total > genes.length && (
            <p class="hint">and {count(value.total - genes.length)} more</p>
          )}
          <Failure of={found} />
          <Problem cause={found.error ? null : entering.error} />
        </div>
      )}
    </div>
  );
}
