import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, follow, hasEnded, remove } from "../api";
import { bytes, counted, date, duration } from "../format";
import { causeOf, useAction, useLoad, useTitle } from "../hooks";
import { go, link } from "../route";
import type { Job, OptionList } from "../types";
import { Figures, Header, Problem, Waiting } from "../widgets";
import { Files } from "./Files";
import { shownValue } from "./OptionFields";
import { inFormWords, inputLabel, KIND_NAMES, labelOf } from "./words";

function Settings({ job }: { job: Job }): JSX.Element {
  const inputs = Object.entries(job.inputs).sort(
    ([a], [b]) => Number(b === "matrix") - Number(a === "matrix"),
  );
  const rows = [
    ...inputs.map(([key, file]) => [inputLabel(key), `${file.name} (${bytes(file.bytes)})`]),
    ["Result", KIND_NAMES[job.kind]],
    ...Object.entries(job.options).map(([name, value]) => [labelOf(name), shownValue(value)]),
  ];
  return (
    <table class="settings">
      <tbody>
        {rows.map(([label, value]) => (
          <tr>
            <th>{label}</th>
            <td>{value}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Progress({ job, say }: { job: Job; say: (text: string) => string }): JSX.Element {
  if (job.state === "queued")
    return <Waiting>Waiting for a device, behind {counted(job.jobs_ahead ?? 0, "job")}.</Waiting>;
  return (
    <>
      {job.progress === null ? (
        <progress key="unknown" class="wide" />
      ) : (
        <progress class="wide" value={job.progress} />
      )}
      <p role="status">{say(job.message ?? "")}</p>
      <p class="hint">The job carries on if you close this page.</p>
    </>
  );
}

function Status({ job, onChange }: { job: Job; onChange: (job: Job) => void }): JSX.Element {
  const { run, busy, error } = useAction();
  const cancel = async (): Promise<void> => {
    if (confirm(`Cancel ${job.name}?`))
      onChange(await call(["jobs", job.id, "cancel"], { method: "POST" }));
  };
  const drop = async (): Promise<void> => {
    if (
      !confirm(
        `Delete ${job.name}, with its results, and the uploads that no other job uses? This is for everyone.`,
      )
    )
      return;
    await remove(["jobs", job.id]);
    go("#");
  };
  const list = useLoad((signal) => call<OptionList>(["options", job.kind], { signal }), job.kind);
  const say = (text: string): string => (list.value ? inFormWords(text, list.value) : text);
  return (
    <section class="card job">
      <div class="heading">
        <h2>{job.name}</h2>
        <span class={`badge ${job.state}`}>{job.state}</span>
      </div>
      <Settings job={job} />
      <Figures
        figures={{
          Submitted: date(job.created),
          Device: job.device ?? "–",
          Took: job.seconds === null || !hasEnded(job) ? "–" : duration(job.seconds),
          "On disk": job.bytes === null ? "–" : bytes(job.bytes),
        }}
      />
      <Problem cause={job.error && say(job.error)} />
      <Problem cause={error} />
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
        {hasEnded(job) && (
          <a class="button" href={link({ again: job.id })}>
            Edit and run again
          </a>
        )}
        {job.state === "done" && job.kind === "network" && (
          <a class="button" target="_blank" href={link({ job: job.id, file: "report.html" })}>
            Open the report
          </a>
        )}
        {job.network !== null && (
          <a class="button primary" href={link({ network: job.network })}>
            Explore the network
          </a>
        )}
      </div>
      {/* Last, or its changing height would move the button from under the pointer. */}
      {!hasEnded(job) && <Progress job={job} say={say} />}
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
            <Status job={job} onChange={setJob} />
            <Files job={job} />
          </>
        )}
      </main>
    </>
  );
}
