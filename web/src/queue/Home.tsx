import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, remove } from "../api";
import { count, date } from "../format";
import { useAction, useLoad, useTitle } from "../hooks";
import { link } from "../route";
import type { Job, NetworkSummary, Page, Server } from "../types";
import { Header, Pager, Problem } from "../widgets";
import { NewRun } from "./NewRun";

const PAGE = 10;
const REFRESH_MS = 2000;

interface ListProps<Item> {
  title: string;
  route: string;
  headings: JSX.Element;
  row: (item: Item) => JSX.Element;
}

/** A page of a list that other people change too, and so is asked for again and again. */
function LiveList<Item>({ title, route, headings, row }: ListProps<Item>): JSX.Element {
  const [offset, setOffset] = useState(0);
  const [round, setRound] = useState(0);
  const { value, error, loading } = useLoad(
    (signal) => call<Page<Item>>([route], { query: { offset, limit: PAGE }, signal }),
    [offset, round],
  );
  useEffect(() => {
    if (loading) return;
    const timer = setTimeout(() => setRound(round + 1), REFRESH_MS);
    return () => clearTimeout(timer);
  }, [loading, round]);
  return (
    <section class={`card ${route}`}>
      <h2>{title}</h2>
      <Problem cause={error} />
      {value?.total === 0 && <p class="hint">None yet.</p>}
      {value && value.total > 0 && (
        <table>
          <thead>
            <tr>{headings}</tr>
          </thead>
          <tbody>{value.items.map(row)}</tbody>
        </table>
      )}
      <Pager offset={offset} size={PAGE} total={value?.total ?? 0} onChange={setOffset} />
    </section>
  );
}

function NetworkRow({ network }: { network: NetworkSummary }): JSX.Element | null {
  const { run, error } = useAction();
  const [removed, setRemoved] = useState(false);
  const drop = async (): Promise<void> => {
    if (!confirm(`Remove ${network.name} from the server, for everyone?`)) return;
    await remove(["networks", network.id]);
    setRemoved(true);
  };
  if (removed) return null;
  return (
    <tr>
      <td>
        <a href={link({ network: network.id })}>{network.name}</a>
        <Problem cause={error} />
      </td>
      {[network.genes, network.samples, network.edges].map((number) => (
        <td class="number">{count(number)}</td>
      ))}
      <td class="number">{date(network.created)}</td>
      <td class="number">
        {network.job === null ? (
          <button class="link" onClick={() => run(drop)}>
            Remove
          </button>
        ) : (
          <a href={link({ job: network.job })}>Results</a>
        )}
      </td>
    </tr>
  );
}

function jobRow(job: Job): JSX.Element {
  return (
    <tr key={job.id}>
      <td>
        <a href={link({ job: job.id })}>{job.name}</a>
      </td>
      <td>{job.kind}</td>
      <td>
        <span class={`badge ${job.state}`}>{job.state}</span>{" "}
        {job.state === "running" && job.progress !== null && <progress value={job.progress} />}
      </td>
      <td class="number">{date(job.created)}</td>
    </tr>
  );
}

const numberHeadings = (...names: string[]): JSX.Element[] =>
  names.map((name) => <th class="number">{name}</th>);

export function Home({ server }: { server: Server }): JSX.Element {
  useTitle("Networks");
  return (
    <>
      <Header home>
        <div class="title">
          <span>Gene co-expression networks</span>
        </div>
        <small>
          {server.devices.map(({ name }) => name).join(", ")} · version {server.version}
        </small>
      </Header>
      <main class="page">
        <NewRun server={server} />
        <LiveList<NetworkSummary>
          title="Networks"
          route="networks"
          headings={
            <>
              <th>Name</th>
              {numberHeadings("Genes", "Samples", "Edges", "Made", "")}
            </>
          }
          row={(network) => <NetworkRow key={network.id} network={network} />}
        />
        <LiveList
          title="Jobs"
          route="jobs"
          headings={
            <>
              <th>Name</th>
              <th>Kind</th>
              <th>State</th>
              {numberHeadings("Submitted")}
            </>
          }
          row={jobRow}
        />
      </main>
    </>
  );
}
