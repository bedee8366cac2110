// The form's files. Each goes to the server when it is chosen, and leaves when it is removed.

import { useState } from "preact/hooks";
import { ApiError, call, remove, upload } from "../api";
import { bytes } from "../format";
import { causeOf } from "../hooks";
import type { Reading, Upload } from "../types";

export interface Slot {
  name: string;
  bytes: number;
  uploaded?: Upload;
  /** The share sent, while it is being sent. */
  progress?: number;
  error?: string;
  retry?: () => void;
  abort?: () => void;
}

export interface Uploads {
  /** By their keys in a request. */
  slots: Partial<Record<string, Slot>>;
  /** Gives nothing if the upload fails, or the file is removed before it ends. */
  choose: (key: string, file: File) => Promise<Upload | undefined>;
  remove: (key: string) => Promise<void>;
  swap: (first: string, second: string) => void;
}

export async function deleteUpload(id: string): Promise<void> {
  await remove(["uploads", id]).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
}

export function useUploads(mostBytes: number, initial: Record<string, Upload>): Uploads {
  // Slots change in place, as their uploads go on while they change keys.
  const [{ slots }, setState] = useState<Pick<Uploads, "slots">>(() => ({
    slots: Object.fromEntries(
      Object.entries(initial).map(([key, uploaded]) => [key, { ...uploaded, uploaded }]),
    ),
  }));
  const update = <Target extends object>(target: Target, changes: Partial<Target>): void => {
    Object.assign(target, changes);
    setState({ slots });
  };
  const send = async (slot: Slot, file: File): Promise<Upload | undefined> => {
    const controller = new AbortController();
    update(slot, { progress: 0, error: undefined, abort: () => controller.abort() });
    try {
      const report = (progress: number): void => update(slot, { progress });
      update(slot, { uploaded: await upload(file, report, controller.signal) });
    } catch (error) {
      update(slot, { error: causeOf(error), retry: () => void send(slot, file) });
    }
    update(slot, { progress: undefined });
    return slot.uploaded;
  };
  const drop = async (key: string): Promise<void> => {
    const slot = slots[key];
    slot?.abort?.();
    if (slot?.uploaded) await deleteUpload(slot.uploaded.id);
    if (slots[key] === slot) update(slots, { [key]: undefined });
  };
  const choose: Uploads["choose"] = async (key, file) => {
    await drop(key);
    const slot: Slot = { name: file.name, bytes: file.size };
    update(slots, { [key]: slot });
    if (file.size <= mostBytes) return send(slot, file);
    update(slot, {
      error: `This file has ${bytes(file.size)}, and the server takes at most ${bytes(mostBytes)}. Compress it, or ask for a higher limit.`,
    });
  };
  const swap: Uploads["swap"] = (first, second) =>
    update(slots, { [first]: slots[second], [second]: slots[first] });
  return { slots, choose, remove: drop, swap };
}

export const isNetworkRefusal = (error: unknown): boolean =>
  error instanceof ApiError && error.message.startsWith("this file is a network");

/** Null if the files cannot be read so. */
async function read(matrix: Upload, table?: Upload): Promise<Reading | "network" | null> {
  try {
    return await call<Reading>(["readings"], {
      body: { matrix: matrix.id, annotations: table?.id },
    });
  } catch (error) {
    if (isNetworkRefusal(error)) return "network";
    if (error instanceof ApiError && error.status === 422) return null;
    throw error;
  }
}

/**
 * Whether the second file is the matrix. A table of numbers reads as either, so the signs are, in
 * turn: it is a network; it can be read; the other file annotates it, and with labels; its values.
 */
export async function areSwapped(first: Upload, second: Upload): Promise<boolean> {
  const [one, other] = await Promise.all([read(first), read(second)]);
  if (one === "network" || other === "network") return one !== "network";
  if (!one || !other) return one || other ? !one : second.bytes > first.bytes;
  const labels = ({ annotations }: Reading): number =>
    annotations.filter(({ type }) => type === "label").length;
  const fit = async (alone: Reading, matrix: Upload, table: Upload): Promise<number> => {
    const joined = await read(matrix, table);
    return !joined || joined === "network" ? 0 : 1 + Number(labels(joined) > labels(alone));
  };
  const [asGiven, swapped] = await Promise.all([
    fit(one, first, second),
    fit(other, second, first),
  ]);
  if (asGiven !== swapped) return swapped > asGiven;
  return other.genes * other.samples > one.genes * one.samples;
}
