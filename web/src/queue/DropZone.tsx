import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { bytes } from "../format";
import { useAction } from "../hooks";
import { Problem } from "../widgets";
import type { Uploads } from "./uploads";
import { inputLabel } from "./words";

interface Props {
  /** The file's key in a request. */
  name: string;
  hint: string;
  uploads: Uploads;
  /** Without it, only one file is taken at a time. */
  onTwo?: (first: File, second: File) => Promise<void>;
}

export function DropZone({ name, hint, uploads, onTwo }: Props): JSX.Element {
  const [over, setOver] = useState(false);
  const { run, error } = useAction();
  const [label, slot] = [inputLabel(name), uploads.slots[name]];
  const take = (list?: FileList | null): void => {
    const [first, second, third] = list ?? [];
    run(async () => {
      if (first && !second) await uploads.choose(name, first);
      else if (first && second && !third && onTwo) await onTwo(first, second);
      else if (first)
        throw new Error(
          onTwo ? "Drop one matrix, and at most one table of annotations." : "Drop one file.",
        );
    });
  };
  const hover = (event: DragEvent): void => {
    event.preventDefault();
    setOver(event.type === "dragover");
  };
  const drop = (event: DragEvent): void => {
    hover(event);
    take(event.dataTransfer?.files);
  };
  return (
    <div
      class={`drop ${over ? "over" : ""} ${slot ? "filled" : ""}`}
      onDragOver={hover}
      onDragLeave={hover}
      onDrop={drop}
    >
      <label>
        <input
          type="file"
          aria-label={label}
          onChange={({ currentTarget }) => {
            take(currentTarget.files);
            currentTarget.value = "";
          }}
        />
        <b>{label}</b>
        {slot ? (
          <span class="chosen">
            {slot.name} <small>{bytes(slot.bytes)}</small>
          </span>
        ) : (
          <small>{hint}</small>
        )}
        {!slot && <span class="link">Drop a file, or choose one</span>}
        {slot?.progress !== undefined && <progress value={slot.progress} />}
      </label>
      {slot && (
        <button
          class="quiet"
          aria-label={`Remove ${label}`}
          onClick={() => run(() => uploads.remove(name))}
        >
          ×
        </button>
      )}
      <Problem cause={error} />
      <Problem cause={slot?.error} onRetry={slot?.retry} />
    </div>
  );
}
