import { correlation } from "../format";
import type { GeneSet, Module, Trait } from "../types";

export const traitName = ({ annotation, label }: Trait): string =>
  label === null ? annotation : `${annotation}: ${label}`;

/** Files of sets often fill this column with "na" or an address. */
export const setDescription = ({ description }: GeneSet): string | null =>
  /^(https?:|(n\/?a|none|null|\W*)$)/i.test(description ?? "") ? null : description;

/** An accession says less than its description. */
const setName = (set: GeneSet): string =>
  (/\d{3}/.test(set.set) ? setDescription(set) : null) ?? set.set;

const hubLabels = ({ hubs, hub_symbols }: Module): string[] =>
  hubs.map((hub, index) => hub_symbols[index] ?? hub);

export function surestFirst<Finding extends { q: number | null }>(findings: Finding[]): Finding[] {
  return [...findings].sort((a, b) => (a.q ?? 2) - (b.q ?? 2));
}

/** What tells most about it in a few letters. */
export function nickname({ set, hubs, hub_symbols }: Module): string {
  return set ? setName(set) : (hub_symbols.find((symbol) => symbol !== null) ?? hubs[0] ?? "");
}

/** For a tooltip. */
export function describeModule(module: Module): string {
  const traits = surestFirst(module.traits.filter(({ r }) => r !== null)).slice(0, 3);
  return [
    `Module ${module.module}: ${module.genes} genes`,
    `Hubs: ${hubLabels(module).join(", ")}`,
    ...(module.set ? [setName(module.set)] : []),
    ...traits.map((trait) => `${traitName(trait)}, r = ${correlation(trait.r)}`),
  ].join("\n");
}
