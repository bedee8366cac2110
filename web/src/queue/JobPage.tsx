import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, follow, hasEnded, remove } from "../api";
import { bytes, counted, date, duration } from "../format";
import { causeOf, useAction, useLoad, useTitle } from "../hooks";
import { go, link } from "../route";
import { download } from "../save";
import type { Job, JobFile, Page } from "../types";
import { Figures, Header, Problem, Waiting } from "../widgets";

async function fetchFile(job: Job, file: string): Promise<void> {
  const { url } = await call<{ url: string }>(["tickets"], { body: { job: job.id, file } });
  // Relative, so that it also works under a proxy's prefix.
  const address = url.replace(/^\//, "");
  if (file.endsWith(".html")) open(address, "_blank", "noopener");
  else download(address, file);
}

function Files({ job }: { job: Job }): JSX.Element {
  const files = useLoad(
    (signal) => call<Page<JobFile>>(["jobs", job.id, "files"], { query: { limit: 1000 }, signal }),
    job.state,
  );
  const { run, error } = useAction();
  return (
    <section class="card files" hidden={files.value?.total === 0}>
      <h2>Files</h2>
      <table>
        <tbody>
          {files.value?.items.map((file) => (
            <tr>
              <td>
                <button class="link" onClick={() => run(() => fetchFile(job, file.name))}>
                  {file.name}
                </button>
              </td>
              <td class="number">{bytes(file.bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Problem cause={files.error ?? error} />
    </section>
  );
}

function Progress({ job }: { job: Job }): JSX.Element {
  if (job.state === "queued")
    return <Waiting>Waiting for a device, behind {counted(job.jobs_ahead ?? 0, "job")}.</Waiting>;
  return (
    <>
      {job.progress === null ? (
        <progress key="unknown" class="wide" />
      ) : (
        <progress class="wide" value={job.progress} />
      )}
      <p role="status">{job.message}</p>
      <p class="hint">The job carries on if you close this page.</p>
    </>
  );
}

function Status({ job }: { job: Job }): JSX.Element {
  const { run, busy, error } = useAction();
  const cancel = async (): Promise<void> => {
    if (confirm(`Cancel ${job.name}?`)) await call(["jobs", job.id, "cancel"], { method: "POST" });
  };
  const drop = async (): Promise<void> => {
    if (!confirm(`Delete ${job.name}, with its files and its network, for everyone?`)) return;
    await remove(["jobs", job.id]);
    go("#");
  };
  const flags = Object.entries(job.options).map(([name, value]) => ` --${name} ${String(value)}`);
  const seconds =
    job.started && job.finished
      ? (Date.parse(job.finished) - Date.parse(job.started)) / 1000
      : null;
  return (
    <section class="card job">
      <div class="heading">
        <h2>{job.name}</h2>
        <span class={`badge ${job.state}`}>{job.state}</span>
      </div>
      <p class="hint">
        <code>
          kincc {job.kind}
          {flags}
        </code>
      </p>
      <Figures
        figures={{
          Submitted: date(job.created),
          Device: job.device ?? "–",
          Took: seconds === null ? "–" : duration(seconds),
        }}
      />
      {!hasEnded(job) && <Progress job={job} />}
      <Problem cause={error ?? job.error} />
      <div class="row start">
        {hasEnded(job) ? (
          <button disabled={busy} onClick={() => run(drop)}>
            Delete
          </button>
        ) : (
          <button disabled={busy} onClick={() => run(cancel)}>
            Cancel the job
          </button>
        )}
        {job.state === "done" && job.kind === "network" && (
          <button onClick={() => run(() => fetchFile(job, "report.html"))}>Open the report</button>
        )}
        {job.network !== null && (
          <a class="button primary" href={link({ network: job.network })}>
            Explore the network
          </a>
        )}
      </div>
    </section>
  );
}

export function JobPage({ id }: { id: string }): JSX.Element {
  const [job, setJob] = useState<Job>();
  const [problem, setProblem] = useState<string | null>(null);
  useEffect(() => {
    const controller = new AbortController();
    const update = (latest: Job): void => {
      setJob(latest);
      setProblem(null);
    };
    const lost = (): void => setProblem("The server does not answer. Trying again…");
    follow(id, update, lost, controller.signal).catch((error: unknown) =>
      setProblem(causeOf(error)),
    );
    return () => controller.abort();
  }, [id]);
  useTitle(job ? `${job.name} (${job.state})` : "Job");
  return (
    <>
      <Header home>
        <div class="title" />
        <a href="#">All jobs</a>
      </Header>
      <main class="page">
        <Problem cause={problem} />
        {job && (
          <>
            <Status job={job} />
            <Files job={job} />
          </>
        )}
      </main>
    </>
  );
}
