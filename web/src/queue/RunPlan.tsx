import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { useAction, useLoad } from "../hooks";
import { go, link } from "../route";
import type { Estimate, Job, JobRequest, Kind, Option, Options, Reading, Upload } from "../types";
import { Problem, Segments, Waiting } from "../widgets";
import { EstimateView, ReadingView } from "./Findings";
import { MAIN_OPTIONS, OptionFields } from "./OptionFields";

const KINDS: Record<Kind, string> = {
  network:
    "Prepares the matrix, keeps the edges that pass a false discovery rate, tests them against the annotations, and writes a report.",
  similarity: "Correlates the values as they are, and keeps every edge within the bounds on r.",
};

const isReading = (option: Option): boolean => /^(Reading|Sample annotations)/.test(option.group);
const isMain = (option: Option): boolean => option.name in MAIN_OPTIONS;

interface Props {
  matrix: Upload;
  annotations: Upload | null;
}

export function RunPlan({ matrix, annotations }: Props): JSX.Element {
  const [kind, setKind] = useState<Kind>("network");
  const [values, setValues] = useState<Options>({});
  const [name, setName] = useState("");
  const listed = useLoad(
    (signal) => call<{ items: Option[] }>(["options", kind], { signal }),
    kind,
  );
  const options = listed.value?.items ?? [];

  const request = (taken: Option[]): JobRequest => ({
    kind,
    matrix: matrix.id,
    annotations: annotations?.id ?? null,
    options: Object.fromEntries(
      Object.entries(values).filter(([key]) => taken.some((option) => option.name === key)),
    ),
  });
  const toRead = { ...request(options.filter(isReading)), kind: "network" };
  const toRun = request(options);
  const reading = useLoad(
    (signal) => call<Reading>(["readings"], { body: toRead, signal }),
    toRead,
  );
  const readable = !reading.loading && !reading.error && !listed.loading;
  const estimate = useLoad(
    async (signal) => (readable ? call<Estimate>(["estimates"], { body: toRun, signal }) : null),
    [toRun, readable],
    150,
  );

  const starting = useAction();
  const start = async (): Promise<void> => {
    const job = await call<Job>(["jobs"], { body: { ...toRun, name: name.trim() || matrix.name } });
    go(link({ job: job.id }));
  };
  const fields = (shown: Option[]): JSX.Element => (
    <OptionFields options={shown} values={values} onChange={setValues} />
  );
  const others = options.filter((option) => !isReading(option) && !isMain(option));

  return (
    <>
      <h3>How it was read</h3>
      {reading.loading ? (
        <Waiting>Reading…</Waiting>
      ) : (
        reading.value && <ReadingView reading={reading.value} />
      )}
      <Problem cause={reading.error ?? listed.error} />
      <details open={reading.error !== undefined || undefined}>
        <summary>Read it differently</summary>
        {fields(options.filter(isReading))}
      </details>

      <h3>What to compute</h3>
      <Segments<Kind>
        label="Result"
        value={kind}
        choices={[
          ["network", "Tested network"],
          ["similarity", "Correlations only"],
        ]}
        onChange={setKind}
      />
      <p class="hint">{KINDS[kind]}</p>
      {fields(options.filter(isMain))}
      <details>
        <summary>More options</summary>
        {[...new Set(others.map((option) => option.group))].map((group) => (
          <section key={group}>
            <h4>{group}</h4>
            {fields(others.filter((option) => option.group === group))}
          </section>
        ))}
      </details>

      <section class="cost" hidden={reading.error !== undefined}>
        <h3>What it will cost</h3>
        {estimate.loading || !readable ? (
          <Waiting>Running a short trial…</Waiting>
        ) : (
          estimate.value && <EstimateView estimate={estimate.value} kind={kind} />
        )}
        <Problem cause={estimate.error ?? starting.error} />
      </section>
      <div class="row start">
        <input
          aria-label="Name of the job"
          placeholder={matrix.name}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button
          class="primary"
          disabled={!readable || starting.busy}
          onClick={() => starting.run(start)}
        >
          Start the run
        </button>
      </div>
    </>
  );
}
