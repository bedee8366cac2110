import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { useLoad } from "../hooks";
import type { Job, Kind, OptionList, Server } from "../types";
import { Failure, Waiting } from "../widgets";
import { DropZone } from "./DropZone";
import { RunPlan } from "./RunPlan";
import { areSwapped, useUploads } from "./uploads";

interface Props {
  server: Server;
  lists: Record<Kind, OptionList>;
  job?: Job;
}

function RunForm({ server, lists, job }: Props): JSX.Element {
  const uploads = useUploads(server.limits.upload_bytes, job?.inputs ?? {});
  const [sorting, setSorting] = useState(false);
  const { matrix, annotations } = uploads.slots;
  const swap = (): void => uploads.swap("matrix", "annotations");
  const takeTwo = async (first: File, second: File): Promise<void> => {
    setSorting(true);
    try {
      const [one, other] = await Promise.all([
        uploads.choose("matrix", first),
        uploads.choose("annotations", second),
      ]);
      // Either may have been replaced by the time that they are told apart.
      if (one && other && (await areSwapped(one, other)) && uploads.slots.matrix?.uploaded === one)
        swap();
    } finally {
      setSorting(false);
    }
  };
  return (
    <>
      <div class="drops">
        <DropZone
          name="matrix"
          hint="Genes by samples: text, Excel, AnnData or loom. Or a finished network (.h5)."
          uploads={uploads}
          onTwo={takeTwo}
        />
        <DropZone
          name="annotations"
          hint="Optional: a row for each sample, and a column for each condition or trait."
          uploads={uploads}
          onTwo={takeTwo}
        />
      </div>
      {sorting && <Waiting>Finding out which of the two is the matrix…</Waiting>}
      {matrix && annotations && !sorting && (
        <button class="link swap" onClick={swap}>
          Swap the two
        </button>
      )}
      <RunPlan
        uploads={uploads}
        lists={lists}
        job={job}
        isShown={Boolean(matrix?.uploaded) && !sorting}
      />
    </>
  );
}

/** `again` is a job whose files and options the form starts with. */
export function NewRun({ server, again }: { server: Server; again: string | null }): JSX.Element {
  const loaded = useLoad(async (signal) => {
    const list = (kind: Kind): Promise<OptionList> => call(["options", kind], { signal });
    const [network, similarity, job] = await Promise.all([
      list("network"),
      list("similarity"),
      again ? call<Job>(["jobs", again, "uploads"], { method: "POST", signal }) : undefined,
    ]);
    return { lists: { network, similarity }, job };
  }, again);
  const job = loaded.value?.job;
  return (
    <section class="card">
      <h2>{job ? `Run ${job.name} again` : "New network"}</h2>
      <Failure of={loaded} />
      {loaded.value && !loaded.loading && <RunForm server={server} {...loaded.value} />}
    </section>
  );
}
