import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, remove } from "../api";
import { bytes, count, counted, date } from "../format";
import { useAction, useLoad, useTitle } from "../hooks";
import { link } from "../route";
import type { Job, NetworkSummary, Page, Server, StoredUpload } from "../types";
import { Header, Pager, Problem } from "../widgets";
import { NewRun } from "./NewRun";
import { deleteUpload } from "./uploads";
import { KIND_NAMES } from "./words";

const PAGE = 10;
const REFRESH_MS = 2000;

type Column<Item> = [heading: string, cell: (item: Item, refresh: () => void) => ComponentChildren];

interface ListProps<Item> {
  title: string;
  route: string;
  hint?: string;
  /** The first names the item. */
  columns: Column<Item>[];
}

/** A page of a list that other people change too, and so is asked for again and again. */
function LiveList<Item extends { id: string }>({
  title,
  route,
  hint,
  columns,
}: ListProps<Item>): JSX.Element {
  const [offset, setOffset] = useState(0);
  const [round, setRound] = useState(0);
  const { value, error, loading, retry } = useLoad(
    (signal) => call<Page<Item>>([route], { query: { offset, limit: PAGE }, signal }),
    [offset, round],
  );
  useEffect(() => {
    if (loading) return;
    const timer = setTimeout(() => setRound(round + 1), REFRESH_MS);
    return () => clearTimeout(timer);
  }, [loading, round]);
  const kind = (column: number): string | undefined => (column > 0 ? "number" : undefined);
  return (
    <section class={`card ${route}`}>
      <h2>{title}</h2>
      <Problem cause={error} />
      {value && <p class="hint">{value.total === 0 ? "None yet." : hint}</p>}
      {value && value.total > 0 && (
        <table class="list">
          <thead>
            <tr>
              {columns.map(([heading], column) => (
                <th class={kind(column)}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {value.items.map((item) => (
              <tr key={item.id}>
                {columns.map(([heading, cell], column) => (
                  <td class={kind(column)} data-heading={heading}>
                    {cell(item, retry)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pager offset={offset} size={PAGE} total={value?.total ?? 0} onChange={setOffset} />
    </section>
  );
}

interface DeleteProps {
  label: string;
  question: string;
  work: () => Promise<void>;
}

function DeleteButton({ label, question, work }: DeleteProps): JSX.Element {
  const { run, error } = useAction();
  return (
    <>
      <button class="link" onClick={() => confirm(question) && run(work)}>
        {label}
      </button>
      <Problem cause={error} />
    </>
  );
}

const NETWORKS: Column<NetworkSummary>[] = [
  ["Name", ({ id, name }) => <a href={link({ network: id })}>{name}</a>],
  ["Genes", ({ genes }) => count(genes)],
  ["Samples", ({ samples }) => count(samples)],
  ["Edges", ({ edges }) => count(edges)],
  ["Made", ({ created }) => date(created)],
  [
    "",
    ({ id, name, job }, refresh) =>
      job === null ? (
        <DeleteButton
          label="Remove"
          question={`Remove ${name} from the server, with its uploads, for everyone?`}
          work={() => remove(["networks", id]).then(refresh)}
        />
      ) : (
        <a href={link({ job })}>Results</a>
      ),
  ],
];

const JOBS: Column<Job>[] = [
  ["Name", ({ id, name }) => <a href={link({ job: id })}>{name}</a>],
  ["Result", ({ kind }) => KIND_NAMES[kind]],
  [
    "State",
    ({ state, progress }) => (
      <>
        {state === "running" && progress !== null && <progress value={progress} />}{" "}
        <span class={`badge ${state}`}>{state}</span>
      </>
    ),
  ],
  ["On disk", (job) => (job.bytes === null ? "–" : bytes(job.bytes))],
  ["Submitted", ({ created }) => date(created)],
];

const UPLOADS: Column<StoredUpload>[] = [
  ["Name", ({ name }) => name],
  ["Size", (upload) => bytes(upload.bytes)],
  ["Uploaded", ({ created }) => date(created)],
  [
    "",
    ({ id, name, uses }, refresh) =>
      uses > 0 ? (
        `Used ${uses === 1 ? "once" : counted(uses, "time")}`
      ) : (
        <DeleteButton
          label="Delete the upload"
          question={`Delete ${name} from the server?`}
          work={() => deleteUpload(id).then(refresh)}
        />
      ),
  ],
];

export function Home({ server, again }: { server: Server; again: string | null }): JSX.Element {
  useTitle("Networks");
  return (
    <>
      <Header home>
        <div class="title">
          <span>Gene co-expression networks</span>
        </div>
        <small class="name">
          {server.devices.map(({ name }) => name).join(", ")} · version {server.version}
        </small>
      </Header>
      <main class="page">
        <NewRun server={server} again={again} />
        <LiveList title="Networks" route="networks" columns={NETWORKS} />
        <LiveList title="Jobs" route="jobs" columns={JOBS} />
        <LiveList
          title="Uploads"
          route="uploads"
          hint="A file that is used goes with the last job or network that uses it. Any other goes after 7 days."
          columns={UPLOADS}
        />
      </main>
    </>
  );
}
