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

export interface StoredUpload extends Upload {
  created: string | null;
  uses: number;
}

export type Kind = "network" | "similarity";
export type Options = Record<string, string | number | boolean | string[]>;

export interface Option {
  name: string;
  group: string;
  type: "boolean" | "integer" | "number" | "choice" | "text";
  default: string | null;
  choices: string[];
  repeats: boolean;
  example: string | null;
  help: string;
  for_reading: boolean;
}

export interface FileOption {
  name: string;
  key: string;
  help: string;
  for_reading: boolean;
}

export interface OptionList {
  items: Option[];
  files: FileOption[];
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
  seconds: number | null;
  bytes: number | null;
  inputs: Record<string, Upload>;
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
  is_joined: boolean;
  min_r: number;
  history: string[];
  has_q: boolean;
  has_scores: boolean;
  conditions: { name: string; edges: number }[];
  modules: number | null;
}

export interface Gene {
  name: string;
  symbol: string | null;
  description?: string | null;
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
  score: number | null;
  rank: number | null;
  q: number | null;
  conditions: string[];
}

export interface Graph {
  total: number;
  nodes: Gene[];
  edges: Edge[];
  unknown: string[];
}

export interface Trait {
  annotation: string;
  label: string | null;
  r: number | null;
  r_squared: number | null;
  q: number | null;
}

export interface GeneSet {
  set: string;
  description: string | null;
  set_genes: number;
  fold: number | null;
  q: number;
  genes: string[];
}

export interface Module {
  module: number;
  genes: number;
  hubs: string[];
  hub_symbols: (string | null)[];
  traits: Trait[];
  set: GeneSet | null;
  links: { module: number; edges: number }[];
}

export interface ModuleDetails {
  module: number;
  genes: (Gene & { membership: number | null })[];
  traits: Trait[];
  sets: GeneSet[] | null;
  eigengene: { sample: string; value: number | null }[];
  annotations: Annotation[];
}

export interface Point {
  sample: string;
  x: number | null;
  y: number | null;
  cluster: number | null;
  status: "used" | "missing" | "out-of-range" | "outlier" | "cluster-outlier";
  in_whole: boolean;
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
  x_symbol: string | null;
  y_symbol: string | null;
  clusters: Cluster[];
  points: Point[];
  annotations: Annotation[];
}
