// What the server found in a job's files, and what it expects the job to cost.

import type { JSX } from "preact";
import { bytes, count, counted, duration, measure, rounded, stored } from "../format";
import type { Estimate, Reading } from "../types";
import { Figures } from "../widgets";

const isWarning = (note: string): boolean => note.includes("warning:");

function Notes({ notes }: { notes: string[] }): JSX.Element {
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li class={isWarning(note) ? "warning" : undefined}>{note}</li>
      ))}
    </ul>
  );
}

function cautions(reading: Reading): string[] {
  const counts = {
    "Genes that never vary": reading.constant_genes,
    "Genes with no values": reading.empty_genes,
    "Repeated names of genes": reading.repeated_genes,
    "Repeated names of samples": reading.repeated_samples,
  };
  const found = Object.entries(counts).flatMap(([what, number]) =>
    number > 0 ? `${what}: ${count(number)}.` : [],
  );
  return reading.raw_counts ? ["The values look like raw counts.", ...found] : found;
}

type Say = (text: string) => string;

export function ReadingView({ reading, say }: { reading: Reading; say: Say }): JSX.Element {
  const { preview, annotations } = reading;
  const share = (cells: number): string => {
    const percent = (100 * cells) / (reading.genes * reading.samples || 1);
    return percent > 0 && percent < 0.01 ? "< 0.01%" : `${measure(percent, 2)}%`;
  };
  return (
    <div class="reading">
      <Figures
        figures={{
          Genes: count(reading.genes),
          Samples: count(reading.samples),
          Missing: share(reading.missing),
          Zeros: share(reading.zeros),
          Values: `${measure(reading.min, 3)} to ${measure(reading.max, 3)}`,
        }}
      />
      <div class="scroll">
        <table class="preview">
          <thead>
            <tr>
              <th>Gene</th>
              {preview.samples.map((sample) => (
                <th class="number">{sample}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {preview.genes.map((gene, row) => (
              <tr>
                <td>{gene}</td>
                {preview.values[row]?.map((value) => (
                  <td class="number">{stored(value)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {annotations.length > 0 && (
        <div class="scroll">
          <table class="annotations">
            <thead>
              <tr>
                <th>Annotation</th>
                <th>Read as</th>
                <th>Examples</th>
                <th class="number">Samples without it</th>
              </tr>
            </thead>
            <tbody>
              {annotations.map(({ name, type, distinct, examples, missing }) => (
                <tr>
                  <td>{name}</td>
                  <td>{type === "label" ? counted(distinct, "label") : "numbers"}</td>
                  <td>{examples.join(", ")}</td>
                  <td class="number">{count(missing)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <Notes notes={[...cautions(reading), ...reading.notes.map(say)]} />
    </div>
  );
}

export function EstimateView({ estimate, say }: { estimate: Estimate; say: Say }): JSX.Element {
  const notes = [`Estimated from a short trial on ${estimate.device}.`];
  if (estimate.jobs_ahead > 0)
    notes.push(`The queue has ${counted(estimate.jobs_ahead, "job")} ahead of this one.`);
  return (
    <div class="estimate">
      <Figures
        figures={{
          Time: duration(estimate.seconds),
          Pairs: rounded(estimate.pairs),
          Edges: rounded(estimate.edges),
          Memory: bytes(estimate.memory_bytes),
          Disk: bytes(estimate.disk_bytes),
        }}
      />
      <Notes notes={[...notes, ...estimate.notes.filter(isWarning).map(say)]} />
    </div>
  );
}
