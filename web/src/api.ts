import { getToken, REFUSED } from "./token";
import type { Job, Upload } from "./types";

const ROOT = "api/v1/";
const UNREACHABLE = "The server does not answer. Check that kincc is still running.";
const BUSY_RETRIES = 5;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    cause: string,
  ) {
    super(cause);
  }
}

export type Query = Record<string, string | number | null>;

interface Request {
  method?: "POST" | "DELETE";
  query?: Query;
  body?: object;
  signal?: AbortSignal;
}

function address(path: string[], query: Query = {}): string {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== null) fields.set(key, String(value));
  }
  const search = fields.toString();
  return ROOT + path.map(encodeURIComponent).join("/") + (search && `?${search}`);
}

function refusal(status: number, body: string): ApiError {
  if (status === 401) dispatchEvent(new Event(REFUSED));
  try {
    return new ApiError(status, (JSON.parse(body) as { error: { cause: string } }).error.cause);
  } catch {
    return new ApiError(status, `The server answered with status ${status}.`);
  }
}

const bearer = (): string => `Bearer ${getToken() ?? ""}`;

function pause(seconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

async function send(path: string[], { method, query, body, signal }: Request): Promise<Response> {
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(address(path, query), {
      method: method ?? (body ? "POST" : "GET"),
      headers: { Authorization: bearer(), ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal,
    }).catch(() => {
      throw new ApiError(0, UNREACHABLE);
    });
    if (response.ok) return response;
    if (response.status !== 503 || attempt === BUSY_RETRIES) {
      throw refusal(response.status, await response.text());
    }
    await pause(Number(response.headers.get("Retry-After")) || 1);
  }
}

export async function call<Answer>(path: string[], request: Request = {}): Promise<Answer> {
  const response = await send(path, request);
  return (await response.json().catch(() => {
    throw new ApiError(0, UNREACHABLE);
  })) as Answer;
}

export async function remove(path: string[]): Promise<void> {
  await send(path, { method: "DELETE" });
}

/** Uses XMLHttpRequest, as fetch does not report an upload's progress. */
export function upload(
  file: File,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address(["uploads"], { name: file.name }));
    request.setRequestHeader("Authorization", bearer());
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    request.onload = () => {
      if (request.status === 201) resolve(JSON.parse(request.responseText) as Upload);
      else reject(refusal(request.status, request.responseText));
    };
    request.onerror = request.onabort = () => {
      reject(
        new ApiError(
          0,
          "The upload broke off. The connection was lost, or the server's disk is full.",
        ),
      );
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

export const hasEnded = (job: Job): boolean => job.state !== "queued" && job.state !== "running";

async function* events(response: Response): AsyncGenerator<Job> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length)) as Job;
    }
  }
}

/** Reports a job's changes until it ends. Jobs outlive the daemon, so a broken stream is retried. */
export async function follow(
  id: string,
  onJob: (job: Job) => void,
  onBreak: () => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const job of events(await send(["jobs", id, "events"], { signal }))) {
        onJob(job);
        if (hasEnded(job)) return;
      }
    } catch (error) {
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) throw error;
      onBreak();
    }
    await pause(1);
  }
}
