import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { useAction, useLoad } from "../hooks";
import { go, link } from "../route";
import type { Estimate, Job, Kind, Network, Option, OptionList, Reading } from "../types";
import { Problem, Segments, Waiting } from "../widgets";
import { DropZone } from "./DropZone";
import { EstimateView, ReadingView } from "./Findings";
import { Fold, type Form, givenOptions, OptionFields, valuesOf } from "./OptionFields";
import { isNetworkRefusal, type Uploads } from "./uploads";
import { flagsIn, inFormWords, KIND_NAMES, MAIN_OPTIONS } from "./words";

const KINDS: Record<Kind, string> = {
  network:
    "Prepares the matrix, keeps each gene's best edges within a false discovery rate, finds modules, tests them against the annotations, and writes a report.",
  similarity: "Correlates the values as they are, and keeps every edge within the bounds on r.",
};
const TYPING_MS = 400;

const isMain = (option: Option): boolean => MAIN_OPTIONS.includes(option.name);
const isForAnnotations = (option: Option): boolean => option.name.startsWith("amx-");

interface Props {
  uploads: Uploads;
  lists: Record<Kind, OptionList>;
  /** The job that is being edited. */
  job?: Job;
  /** False while there is no matrix to plan for. What was typed stays. */
  isShown: boolean;
}

function AddNetwork({
  uploads,
  options,
  form,
}: {
  uploads: Uploads;
  options: Option[];
  form: Form;
}): JSX.Element {
  const { matrix, annotations } = uploads.slots;
  const { run, busy, error } = useAction();
  const add = async (): Promise<void> => {
    const body = {
      network: matrix?.uploaded?.id,
      annotations: annotations?.uploaded?.id,
      options: givenOptions(options, form.values),
    };
    go(link({ network: (await call<Network>(["networks"], { body })).id }));
  };
  return (
    <>
      <h3>A finished network</h3>
      <p class="hint">It is added as it is, with nothing run.</p>
      {annotations && (
        <Fold
          title="Read the annotations differently"
          options={options}
          form={form}
          isNeeded={Boolean(error)}
        >
          <OptionFields options={options} form={form} />
        </Fold>
      )}
      <Problem cause={error && form.say(error)} />
      <div class="row start">
        <button
          class="primary"
          disabled={busy || (annotations && !annotations.uploaded)}
          onClick={() => run(add)}
        >
          Add this network
        </button>
      </div>
    </>
  );
}

export function RunPlan({ uploads, lists, job, isShown }: Props): JSX.Element | null {
  const [kind, setKind] = useState(job?.kind ?? "network");
  const [name, setName] = useState(job?.name === job?.inputs.matrix?.name ? "" : (job?.name ?? ""));
  const [values, setValues] = useState(() => valuesOf(job?.options ?? {}));
  const { slots } = uploads;
  const { files } = lists[kind];
  const options = lists[kind].items.filter(
    (option) => slots.annotations ?? !isForAnnotations(option),
  );
  const forReading = options.filter((option) => option.for_reading);

  // Null while one of the files is not on the server.
  const request = (keys: string[], taken: Option[]): object | null => {
    const ids = keys
      .filter((key) => slots[key])
      .map((key) => [key, slots[key]?.uploaded?.id] as const);
    if (!isShown || ids.some(([, id]) => id === undefined)) return null;
    return { kind, ...Object.fromEntries(ids), options: givenOptions(taken, values) };
  };
  const keys = files.map(({ key }) => key);
  const toRead = request(
    files.filter((file) => file.for_reading || file.key === "matrix").map(({ key }) => key),
    // Preparation decides which of an AnnData file's matrices is taken.
    options.filter((option) => option.for_reading || option.name === "prepare"),
  );
  const toRun = request(keys, options);
  const reading = useLoad(
    async (signal) =>
      toRead &&
      call<Reading>(["readings"], { body: toRead, signal }).catch((error: unknown) => {
        if (isNetworkRefusal(error)) return "network" as const;
        throw error;
      }),
    toRead,
    TYPING_MS,
  );
  const read = reading.loading || reading.value === "network" ? null : reading.value;
  const estimate = useLoad(
    async (signal) =>
      read && toRun ? call<Estimate>(["estimates"], { body: toRun, signal }) : null,
    [toRun, Boolean(read)],
    TYPING_MS,
  );
  const cost = estimate.loading ? null : estimate.value;

  const starting = useAction();
  const start = async (): Promise<void> => {
    const body = { ...toRun, name: name.trim() || slots.matrix?.name };
    go(link({ job: (await call<Job>(["jobs"], { body })).id }));
  };
  const say = (text: string): string => inFormWords(text, lists[kind]);
  const blamed = flagsIn(reading.error ?? estimate.error);
  const form = { values, onChange: setValues, say, blamed };
  const others = options.filter((option) => !option.for_reading && !isMain(option));
  const further = files.filter(({ key }) => key !== "matrix" && key !== "annotations");
  if (!isShown) return null;
  if (reading.value === "network" && !reading.loading)
    return <AddNetwork uploads={uploads} options={options.filter(isForAnnotations)} form={form} />;

  return (
    <>
      <h3>How it was read</h3>
      {read ? (
        <ReadingView reading={read} say={say} />
      ) : (
        !reading.error && <Waiting>Reading…</Waiting>
      )}
      <Problem cause={reading.error && say(reading.error)} onRetry={reading.retry} />
      <Fold
        title="Read it differently"
        options={forReading}
        form={form}
        isNeeded={Boolean(reading.error)}
      >
        <OptionFields options={forReading} form={form} />
      </Fold>

      <h3>What to compute</h3>
      <Segments<Kind>
        label="Result"
        value={kind}
        choices={Object.entries(KIND_NAMES) as [Kind, string][]}
        onChange={setKind}
      />
      <p class="hint">{KINDS[kind]}</p>
      <OptionFields options={options.filter(isMain)} form={form} />
      <div class="drops further">
        {further.map(({ key, help }) => (
          <DropZone key={key} name={key} hint={`Optional: ${say(help)}`} uploads={uploads} />
        ))}
      </div>
      <Fold title="More options" options={others} form={form}>
        {[...new Set(others.map((option) => option.group))].map((group) => (
          <section key={group}>
            <h4>{say(group)}</h4>
            <OptionFields options={others.filter((option) => option.group === group)} form={form} />
          </section>
        ))}
      </Fold>

      <section class="cost" hidden={reading.error !== undefined}>
        <h3>What it will cost</h3>
        {cost ? (
          <EstimateView estimate={cost} say={say} />
        ) : (
          !estimate.error && (
            <Waiting>{toRun ? "Running a short trial…" : "Waiting for the files…"}</Waiting>
          )
        )}
        <Problem cause={estimate.error && say(estimate.error)} onRetry={estimate.retry} />
        <Problem cause={starting.error && say(starting.error)} />
      </section>
      <div class="row start">
        <input
          aria-label="Name of the job"
          placeholder={slots.matrix?.name}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button
          class="primary"
          disabled={!cost || starting.busy}
          onClick={() => starting.run(start)}
        >
          Start the run
        </button>
      </div>
    </>
  );
}
