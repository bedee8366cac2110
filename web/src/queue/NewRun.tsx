import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { useAction } from "../hooks";
import { go, link } from "../route";
import type { Network, Server } from "../types";
import { Problem } from "../widgets";
import { DropZone, useSlot } from "./DropZone";
import { RunPlan } from "./RunPlan";

export function NewRun({ server }: { server: Server }): JSX.Element {
  const main = useSlot(server.limits.upload_bytes);
  const annotations = useSlot(server.limits.upload_bytes);
  const [asMatrix, setAsMatrix] = useState(false);
  const adding = useAction();

  // Of two files dropped together, the annotations are the smaller.
  const take = (files: File[], choose: (file: File) => void): void => {
    const [larger, smaller] = files.sort((a, b) => b.size - a.size);
    if (larger) (smaller ? main.choose : choose)(larger);
    if (smaller) annotations.choose(smaller);
  };
  const add = async (): Promise<void> => {
    const body = { network: main.uploaded?.id, annotations: annotations.uploaded?.id ?? null };
    go(link({ network: (await call<Network>(["networks"], { body })).id }));
  };
  const isNetwork = /\.h(df)?5$/i.test(main.file?.name ?? "") && !asMatrix;
  const annotationsReady = !annotations.file || annotations.uploaded !== null;

  return (
    <section class="card">
      <h2>New network</h2>
      <div class="drops">
        <DropZone
          label="Expression matrix"
          hint="Genes by samples: text, Excel, AnnData or loom. Or a finished network (.h5)."
          slot={main}
          onFiles={(files) => take(files, main.choose)}
        />
        <DropZone
          label="Sample annotations"
          hint="Optional: a row for each sample, and a column for each condition or trait."
          slot={annotations}
          onFiles={(files) => take(files, annotations.choose)}
        />
      </div>
      {main.uploaded && isNetwork && (
        <>
          <div class="row start">
            <button onClick={() => setAsMatrix(true)}>Read it as a matrix</button>
            <button
              class="primary"
              disabled={adding.busy || !annotationsReady}
              onClick={() => adding.run(add)}
            >
              Add this network
            </button>
          </div>
          <Problem cause={adding.error} />
        </>
      )}
      {main.uploaded && !isNetwork && (
        <div hidden={!annotationsReady}>
          <RunPlan matrix={main.uploaded} annotations={annotations.uploaded} />
        </div>
      )}
    </section>
  );
}
