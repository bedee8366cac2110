import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { moduleColour } from "../colours";
import { correlation, count, counted, geneLabel, measure } from "../format";
import { useLoad } from "../hooks";
import type { Gene, Graph, Page } from "../types";
import { Failure, Pager, Panel, Swatch } from "../widgets";
import type { ViewProps } from "./Controls";
import { edgeQuery, grow, including, OVERVIEW, showModule, without } from "./view";

const PAGE = 20;

export function GenePanel({
  network,
  view,
  change,
  gene,
}: ViewProps & { gene: string }): JSX.Element {
  const [offset, setOffset] = useState(0);
  const query = { gene, offset, limit: PAGE, ...edgeQuery(network, view.filters) };
  const loaded = useLoad(async (signal) => {
    const [graph, found] = await Promise.all([
      call<Graph>(["networks", network.id, "neighbours"], { query, signal }),
      call<Page<Gene>>(["networks", network.id, "genes"], { query: { search: gene }, signal }),
    ]);
    return { ...graph, description: found.items.find(({ name }) => name === gene)?.description };
  }, query);
  const { value } = loaded;
  const genes = new Map(value?.nodes.map((node) => [node.name, node]));
  const self = genes.get(gene);
  const known = [self && geneLabel(self) !== gene && gene, value?.description].filter(Boolean);
  const module = self?.module ?? null;
  const hide = (): void =>
    change({
      grown: without(view.grown, gene),
      hidden: including(view.hidden, gene),
      selected: [],
    });
  return (
    <Panel title={self?.symbol ?? gene} onClose={() => change({ selected: [] }, true)}>
      <Failure of={loaded} />
      {known.length > 0 && <p class="description">{known.join(" · ")}</p>}
      {value && self && (
        <>
          <p class="hint">
            {counted(self.degree, "edge")} in the network
            {value.total !== self.degree && `, ${count(value.total)} within the filters`}
            {module !== null && (
              <>
                {" "}
                ·{" "}
                <button class="link" onClick={() => change(showModule(module))}>
                  module {module}
                </button>
              </>
            )}
          </p>
          <div class="row">
            <button
              class="primary"
              disabled={view.grown.includes(gene)}
              onClick={() => change(grow(view, gene))}
            >
              Add neighbours
            </button>
            <button onClick={() => change({ ...OVERVIEW, grown: [gene], selected: [gene] })}>
              Start from here
            </button>
            <button onClick={hide}>Hide</button>
          </div>
          {value.edges.length > 0 && (
            <table class="neighbours">
              <thead>
                <tr>
                  <th>Neighbour</th>
                  <th class="number">r</th>
                  {network.has_scores && <th class="number">Score</th>}
                  {network.has_scores && <th class="number">Rank</th>}
                  {network.has_q && <th class="number">q</th>}
                  <th class="number" title="Samples">
                    n
                  </th>
                </tr>
              </thead>
              <tbody>
                {value.edges.map((edge) => {
                  const other = edge.source === gene ? edge.target : edge.source;
                  return (
                    <tr>
                      <td>
                        <Swatch colour={moduleColour(genes.get(other)?.module ?? null)} />
                        <button
                          class="link"
                          title={`${other}\nShow the scatter plot`}
                          onClick={() => change({ selected: [gene, other] })}
                        >
                          {genes.get(other)?.symbol ?? other}
                        </button>
                      </td>
                      <td class={`number ${edge.r < 0 ? "negative" : "positive"}`}>
                        {correlation(edge.r)}
                      </td>
                      {network.has_scores && <td class="number">{correlation(edge.score)}</td>}
                      {network.has_scores && <td class="number">{measure(edge.rank)}</td>}
                      {network.has_q && <td class="number">{measure(edge.q, 2)}</td>}
                      <td class="number">{count(edge.size)}</td>
                    </tr>
                  );
                })}
              </tbody>
            </table>
          )}
          <Pager offset={offset} size={PAGE} total={value.total} onChange={setOffset} />
        </>
      )}
    </Panel>
  );
}
