import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { moduleColour } from "../colours";
import { correlation, count, counted, geneLabel, measure } from "../format";
import { useLoad } from "../hooks";
import type { ViewProps } from "../network/Controls";
import { without } from "../network/view";
import { save, table } from "../save";
import type { Gene, GeneSet, ModuleDetails, Trait } from "../types";
import { Failure, Pager, Panel, Select, Swatch, Waiting } from "../widgets";
import { Eigengene } from "./Eigengene";
import { setDescription, surestFirst, traitName } from "./words";

const HUBS = 5;
const MOST_Q = 0.05;

interface TableProps<Item> {
  name: string;
  headings: string[];
  items: Item[];
  size: number;
  /** The first cell is text, and the others are numbers. */
  row: (item: Item) => [JSX.Element, ...string[]];
}

function PagedTable<Item>({ name, headings, items, size, row }: TableProps<Item>): JSX.Element {
  const [offset, setOffset] = useState(0);
  const kind = (column: number): string | undefined => (column > 0 ? "number" : undefined);
  return (
    <div>
      <table class={name}>
        <thead>
          <tr>
            {headings.map((heading, column) => (
              <th class={kind(column)}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.slice(offset, offset + size).map((item) => (
            <tr>
              {row(item).map((cell, column) => (
                <td class={kind(column)}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Pager offset={offset} size={size} total={items.length} onChange={setOffset} />
    </div>
  );
}

type Props = ViewProps & { details: ModuleDetails };

/** The significant ones, then by size the effects that have no q, as with cells of unknown donors. */
function notableTraits(traits: Trait[]): Trait[] {
  const untested = traits.filter(({ q, r_squared }) => q === null && r_squared !== null);
  return [
    ...surestFirst(traits).filter(({ q }) => q !== null && q <= MOST_Q),
    ...untested.sort((a, b) => (b.r_squared ?? 0) - (a.r_squared ?? 0)),
  ];
}

function Traits({ change, traits }: ViewProps & { traits: Trait[] }): JSX.Element {
  if (traits.length === 0) return <p class="hint">It goes with no annotation at q ≤ {MOST_Q}.</p>;
  return (
    <PagedTable
      name="traits"
      headings={["Goes with", "r", "q"]}
      items={traits}
      size={5}
      row={(trait) => [
        <button
          class="link"
          title="Plot the eigengene against it"
          onClick={() => change({ by: trait.annotation }, true)}
        >
          {traitName(trait)}
        </button>,
        trait.r === null ? `R² ${measure(trait.r_squared, 2)}` : correlation(trait.r),
        measure(trait.q, 2),
      ]}
    />
  );
}

function Sets({ view, change, sets }: ViewProps & { sets: GeneSet[] }): JSX.Element {
  if (sets.length === 0) return <p class="hint">No gene set is enriched at q ≤ {MOST_Q}.</p>;
  return (
    <PagedTable
      name="sets"
      headings={["Enriched set", "Genes", "Fold", "q"]}
      items={surestFirst(sets)}
      size={5}
      row={(set) => [
        <button
          class="link"
          title="Mark its genes in this module"
          onClick={() => change({ listed: set.genes, hidden: without(view.hidden, ...set.genes) })}
        >
          {set.set}
          {setDescription(set) && <small> {setDescription(set)}</small>}
        </button>,
        `${count(set.genes.length)} of ${count(set.set_genes)}`,
        measure(set.fold, 2),
        measure(set.q, 2),
      ]}
    />
  );
}

function geneTable({ genes }: ModuleDetails): string {
  return table([
    ["gene", "hub_rank", "membership", "degree", "symbol"],
    ...genes.map((gene, index) => [
      gene.name,
      index + 1,
      gene.membership,
      gene.degree,
      gene.symbol,
    ]),
  ]);
}

function Details({ details, ...props }: Props): JSX.Element {
  const { view, change } = props;
  const { genes, sets, annotations } = details;
  const traits = notableTraits(details.traits);
  const named = (wanted?: string | null) => annotations.find(({ name }) => name === wanted);
  const by = view.by === "" ? undefined : (named(view.by) ?? named(traits[0]?.annotation));
  // Numbers such as those of batches are plotted as they were tested.
  const isLabel = details.traits.some(
    ({ annotation, label }) => annotation === by?.name && label !== null,
  );
  const gene = (each: Gene): JSX.Element => (
    <button
      class="link"
      title={[each.name, each.description ?? []].flat().join("\n")}
      onClick={() => change({ selected: [each.name] })}
    >
      {geneLabel(each)}
    </button>
  );
  return (
    <>
      <p class="hubs">
        <span class="hint">{counted(genes.length, "gene")}, with the hubs</span>
        {genes.slice(0, HUBS).map(gene)}
      </p>
      {details.traits.length > 0 && <Traits {...props} traits={traits} />}
      {traits.some(({ q }) => q === null) && (
        <p class="hint">An effect with no q was not tested: tests of cells need enough donors.</p>
      )}
      {sets && <Sets {...props} sets={sets} />}
      {details.eigengene.length > 0 && annotations.length > 0 && (
        <Select
          label="Plot against"
          value={by?.name ?? ""}
          choices={[
            ["", "Sample"],
            ...annotations.map(({ name }): [string, string] => [name, name]),
          ]}
          onChange={(name) => change({ by: name }, true)}
        />
      )}
      {details.eigengene.length > 0 && (
        <Eigengene details={details} by={by && isLabel ? { ...by, type: "label" } : by} />
      )}
      <PagedTable
        name="members"
        headings={["Gene, hubs first", "Membership", "Edges"]}
        items={genes}
        size={15}
        row={(each) => [gene(each), correlation(each.membership), count(each.degree)]}
      />
      <button onClick={() => save(geneTable(details), `module-${details.module}`, "genes.tsv")}>
        Save its genes
      </button>
    </>
  );
}

export function ModulePanel({ module, ...props }: ViewProps & { module: number }): JSX.Element {
  const path = ["networks", props.network.id, "modules", String(module), "details"];
  const loaded = useLoad((signal) => call<ModuleDetails>(path, { signal }), path);
  return (
    <Panel
      title={
        <>
          <Swatch colour={moduleColour(module)} />
          Module {module}
        </>
      }
      onClose={() => props.change({ panel: false }, true)}
    >
      <Failure of={loaded} />
      {loaded.loading && <Waiting>Reading the module…</Waiting>}
      {loaded.value && <Details {...props} details={loaded.value} />}
    </Panel>
  );
}
