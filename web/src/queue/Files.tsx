import type { JSX } from "preact";
import { call } from "../api";
import { bytes } from "../format";
import { useAction, useLoad, useTitle } from "../hooks";
import { link } from "../route";
import { download } from "../save";
import type { Job, JobFile, Page } from "../types";
import { Failure, Header, Problem, Waiting } from "../widgets";

/** Good for a minute, and relative, so that it also works under a proxy's prefix. */
async function addressOf(job: string, file: string): Promise<string> {
  const { url } = await call<{ url: string }>(["tickets"], { body: { job, file } });
  return url.replace(/^\//, "");
}

/** Goes on to a job's file. The server sends a browser here whose ticket no longer holds. */
export function FilePage({ job, file }: { job: string; file: string }): JSX.Element {
  const loaded = useLoad(async () => location.replace(await addressOf(job, file)), [job, file]);
  useTitle(file);
  return (
    <>
      <Header home />
      <main class="page">
        {loaded.error ? <Failure of={loaded} /> : <Waiting>Fetching {file}…</Waiting>}
        <a href={link({ job })}>Go to the job</a>
      </main>
    </>
  );
}

export function Files({ job }: { job: Job }): JSX.Element {
  const files = useLoad(
    (signal) => call<Page<JobFile>>(["jobs", job.id, "files"], { query: { limit: 1000 }, signal }),
    job.state,
  );
  const { run, error } = useAction();
  const broken = job.state === "failed" || job.state === "cancelled";
  return (
    <section class="card files" hidden={files.value?.total === 0}>
      <h2>{broken ? "Files that it finished" : "Files"}</h2>
      <table>
        <tbody>
          {files.value?.items.map(({ name, bytes: size }) => (
            <tr>
              <td>
                <button
                  class="link"
                  onClick={() => run(async () => download(await addressOf(job.id, name), name))}
                >
                  {name.replace("--", "/")}
                </button>
              </td>
              <td class="number">{bytes(size)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Failure of={files} />
      <Problem cause={error} />
    </section>
  );
}
