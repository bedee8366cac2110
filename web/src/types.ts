// The answers of the API, as src/server/openapi.yaml describes them.

export interface Page<Item> {
  total: number;
  items: Item[];
}

export interface Server {
  version: string;
  mode: "serve" | "view";
  devices: { name: string; job: string | null }[];
  limits: { upload_bytes: number };
}

export interface Upload {
  id: string;
  name: string;
  bytes: number;
}

export type Kind = "network" | "similarity";
export type Options = Record<string, string | number | boolean>;

export interface Option {
  name: string;
  group: string;
  type: "boolean" | "integer" | "number" | "choice" | "text";
  default: string | null;
  choices: string[];
  help: string;
}

export interface JobRequest {
  kind: Kind;
  matrix: string;
  annotations: string | null;
  name?: string;
  options: Options;
}

export interface Reading {
  genes: number;
  samples: number;
  missing: number;
  zeros: number;
  constant_genes: number;
  empty_genes: number;
  repeated_genes: number;
  repeated_samples: number;
  raw_counts: boolean;
  min: number | null;
  max: number | null;
  preview: { genes: string[]; samples: string[]; values: (number | null)[][] };
  annotations: {
    name: string;
    type: "label" | "number";
    distinct: number;
    missing: number;
    examples: string[];
  }[];
  notes: string[];
}

export interface Estimate {
  pairs: number;
  edges: number;
  seconds: number;
  memory_bytes: number;
  disk_bytes: number;
  device: string;
  jobs_ahead: number;
  notes: string[];
}

export interface Job {
  id: string;
  kind: Kind;
  name: string;
  options: Options;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  jobs_ahead: number | null;
  device: string | null;
  progress: number | null;
  message: string | null;
  error: string | null;
  network: string | null;
  created: string | null;
  started: string | null;
  finished: string | null;
}

export interface JobFile {
  name: string;
  bytes: number;
}

export interface NetworkSummary {
  id: string;
  name: string;
  job: string | null;
  genes: number;
  samples: number;
  edges: number;
  created: string | null;
}

export interface Network extends NetworkSummary {
  digest: string;
  linked_genes: number;
  corrmethod: string;
  clusmethod: "none" | "gmm";
  min_r: number;
  history: string[];
  has_q: boolean;
  conditions: { name: string; edges: number }[];
  modules: number | null;
}

export interface Gene {
  name: string;
  degree: number;
  module: number | null;
}

export interface Edge {
  source: string;
  target: string;
  cluster: number;
  clusters: number;
  size: number;
  r: number;
  q: number | null;
  conditions: string[];
}

export interface Graph {
  total: number;
  nodes: Gene[];
  edges: Edge[];
  unknown: string[];
}

export interface Module {
  module: number;
  genes: number;
  hubs: string[];
}

export interface Point {
  sample: string;
  x: number | null;
  y: number | null;
  cluster: number | null;
  status: "used" | "missing" | "out-of-range" | "outlier" | "cluster-outlier";
}

export interface Cluster {
  cluster: number;
  size: number;
  r: number | null;
  is_edge: boolean;
  columns: Record<string, number | null>;
}

export interface Annotation {
  name: string;
  type: "label" | "number";
  values: (string | number | null)[];
}

export interface Pair {
  x: string;
  y: string;
  clusters: Cluster[];
  points: Point[];
  annotations: Annotation[];
}
