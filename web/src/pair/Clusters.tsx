import type { JSX } from "preact";
import { clusterColour } from "../colours";
import { correlation, count, measure } from "../format";
import type { Cluster } from "../types";
import { Swatch } from "../widgets";

const TEST_COLUMN = /^test\/(.*)\/log10_q$/s;
const MOST_Q = 0.05;

interface Finding {
  cluster: number;
  test: string;
  q: number;
}

/** The tests of kincc cond-test that an edge passes, the surest first. */
function findings({ cluster, columns }: Cluster): Finding[] {
  return Object.entries(columns)
    .flatMap(([name, logQ]) => {
      const test = TEST_COLUMN.exec(name)?.[1]?.replace("/", ": ");
      return test === undefined || logQ === null ? [] : { cluster, test, q: 10 ** logQ };
    })
    .filter(({ q }) => q <= MOST_Q)
    .sort((a, b) => a.q - b.q);
}

export function Clusters({
  clusters,
  coloured,
}: {
  clusters: Cluster[];
  coloured: boolean;
}): JSX.Element {
  const edges = clusters.filter((cluster) => cluster.is_edge);
  const names = Object.keys(edges[0]?.columns ?? {});
  const hasQ = names.includes("q_value");
  const hasScore = edges.some(({ columns }) => columns.rank);
  const found = edges.flatMap(findings);
  const label = (cluster: number): JSX.Element => (
    <td>
      {coloured && cluster > 0 && <Swatch colour={clusterColour(cluster)} />}
      {cluster || "All"}
    </td>
  );
  return (
    <>
      <table class="clusters">
        <thead>
          <tr>
            <th>Cluster</th>
            <th class="number" title="Samples">
              n
            </th>
            <th class="number">r</th>
            {hasScore && <th class="number">Score</th>}
            {hasScore && <th class="number">Rank</th>}
            {hasQ && <th class="number">q</th>}
            <th />
          </tr>
        </thead>
        <tbody>
          {clusters.map(({ cluster, size, r, is_edge, columns }) => (
            <tr>
              {label(cluster)}
              <td class="number">{count(size)}</td>
              <td class="number">{correlation(r)}</td>
              {hasScore && (
                <td class="number">{correlation(columns.rank ? (columns.score ?? null) : null)}</td>
              )}
              {hasScore && <td class="number">{measure(columns.rank || null)}</td>}
              {hasQ && <td class="number">{measure(columns.q_value ?? null, 2)}</td>}
              <td class="number">
                {is_edge ? <span class="badge done">edge</span> : <small>no edge</small>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {found.length > 0 && (
        <table class="findings">
          <thead>
            <tr>
              <th>Cluster</th>
              <th>Goes with</th>
              <th class="number">q</th>
            </tr>
          </thead>
          <tbody>
            {found.map(({ cluster, test, q }) => (
              <tr>
                {label(cluster)}
                <td>{test}</td>
                <td class="number">{measure(q, 2)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {names.some((name) => !["q_value", "score", "rank"].includes(name)) && (
        <details>
          <summary>All stored values</summary>
          <table>
            <thead>
              <tr>
                <th />
                {edges.map(({ cluster }) => (
                  <th class="number">{cluster ? `Cluster ${cluster}` : "All"}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {names.map((name) => (
                <tr>
                  <td>{name}</td>
                  {edges.map((edge) => (
                    <td class="number">{measure(edge.columns[name] ?? null, 3)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </details>
      )}
    </>
  );
}
