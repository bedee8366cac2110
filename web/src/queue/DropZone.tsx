import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { upload } from "../api";
import { bytes } from "../format";
import { useLoad } from "../hooks";
import type { Upload } from "../types";
import { Problem } from "../widgets";

export interface Slot {
  file: File | null;
  uploaded: Upload | null;
  /** The share sent, while it is being sent. */
  progress: number | null;
  error?: string;
  choose: (file: File | null) => void;
}

/** A file that goes to the server as soon as it is chosen. */
export function useSlot(mostBytes: number): Slot {
  const [{ file, serial }, setChoice] = useState({ file: null as File | null, serial: 0 });
  const [share, setShare] = useState(0);
  const { value, error, loading } = useLoad(async (signal) => {
    if (!file) return null;
    if (file.size > mostBytes) {
      throw new Error(
        `This file has ${bytes(file.size)}, and the server takes at most ${bytes(mostBytes)}. Compress it, or ask for a higher limit.`,
      );
    }
    return upload(file, setShare, signal);
  }, serial);
  const choose = (chosen: File | null): void => {
    setShare(0);
    setChoice((last) => ({ file: chosen, serial: last.serial + 1 }));
  };
  return {
    file,
    uploaded: loading ? null : (value ?? null),
    progress: file && loading ? share : null,
    error,
    choose,
  };
}

interface Props {
  label: string;
  hint: string;
  slot: Slot;
  onFiles: (files: File[]) => void;
}

export function DropZone({ label, hint, slot, onFiles }: Props): JSX.Element {
  const [over, setOver] = useState(false);
  const hover = (event: DragEvent): void => {
    event.preventDefault();
    setOver(event.type === "dragover");
  };
  const drop = (event: DragEvent): void => {
    hover(event);
    onFiles([...(event.dataTransfer?.files ?? [])]);
  };
  return (
    <div
      class={`drop ${over ? "over" : ""} ${slot.file ? "filled" : ""}`}
      onDragOver={hover}
      onDragLeave={hover}
      onDrop={drop}
    >
      <label>
        <input
          type="file"
          aria-label={label}
          onChange={({ currentTarget }) => {
            onFiles([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
        <b>{label}</b>
        {slot.file ? (
          <span>
            {slot.file.name} <small>{bytes(slot.file.size)}</small>
          </span>
        ) : (
          <small>{hint}</small>
        )}
        {!slot.file && <span class="link">Drop a file, or choose one</span>}
        {slot.progress !== null && <progress value={slot.progress} />}
      </label>
      {slot.file && (
        <button class="quiet" aria-label={`Remove ${label}`} onClick={() => slot.choose(null)}>
          ×
        </button>
      )}
      <Problem cause={slot.error} />
    </div>
  );
}
