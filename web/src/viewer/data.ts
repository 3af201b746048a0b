// What the viewer is given. `src/report/page/` writes it, both for `irlang report` and for the playground.

/** Bytes of the sources, which all share one range of offsets. `[0, 0]` is for what nobody wrote. */
export type Span = [start: number, end: number];

export interface Report {
  title: string;
  /** The input, and then each pass. */
  steps: Step[];
  /** All the passes as one step. */
  whole: Step;
  /** Steps that change nothing share a version. */
  versions: Version[];
  source: { name: string; lines: [text: number, offset: number][] }[];
  /** Each piece of code once, since most of it is the same in every version. */
  texts: string[];
  images: { url: string; caption: string }[];
}

export interface Step {
  id: string;
  label: string;
  summary: string | null;
  /** Whether it is meant to behave as the step before it does. New code in a REPL session is not. */
  isRewrite: boolean;
  /** Positions in `Report.versions`. */
  before: number;
  after: number;
  check: Check | null;
  savings: Saving[] | null;
  tally: string | null;
  remarks: Remark[];
  remarksLeftOut: number;
  /** A number stands for that many rows that are the same on both sides. */
  rows: (number | ChangedRow)[];
}

/** The entry on each side, and the bytes of its text that changed. */
export type ChangedRow = [old: number | null, new: number | null, oldMarks: Span[], newMarks: Span[]];

export interface Check {
  kind: "tested" | "different" | "unknown";
  headline: string;
  details: string;
}

export interface Saving {
  name: string;
  old: number;
  new: number;
  change: string;
}

export interface Remark {
  row: number | null;
  isDone: boolean;
  message: string;
  labels: [start: number, end: number, text: string][];
  notes: string[];
}

/** While the playground is still running a version, it has neither `run` nor `noRun`. */
export interface Version {
  /** The position of the step that made it. */
  step: number;
  entries: Entry[];
  run: Run | null;
  noRun: string | null;
  output: string | null;
  /** Only in a report, which cannot ask for them later. */
  views?: Record<string, Analysis>;
}

/** A statement's header, or any other line of a program. */
export type Entry = [text: number, indent: number, originStart: number, originEnd: number, runs: number | null];

export interface Run {
  counters: [name: string, count: number][];
  steps: number;
  memory: [step: number, peak: number, afterwards: number][];
  inputs: string;
  isMadeUp: boolean;
  /** How a large picture was shrunk for the run, if it was. */
  thinned: string | null;
  images: { name: string; isOutput: boolean; image: number }[];
  profile: { parts: Grid; misses: Grid | null; notes: string[] };
}

/** The cells of a table. The first row is its heading, and the first column has names. */
export type Grid = string[][];

/** One view of `irlang show`. */
export interface Analysis {
  graphs: Graph[];
  spaces: Space[];
  text: string | null;
  /** What is left out, and why. */
  note: string | null;
}

/** The iteration space of two loops. `src/report/space/svg.rs` draws it. */
export interface Space {
  title: string;
  svg: string;
}

export interface Graph {
  title: string;
  nodes: { lines: string[]; isDashed: boolean; spans: Span[] }[];
  edges: [from: number, to: number, label: string][];
  rounds: Rounds | null;
}

/** A dataflow solver's work. */
export interface Rounds {
  rules: string[];
  /** The nodes in the order of their visits. */
  order: number[];
  /** The in and the out of each of those nodes, at the start and then after each round. */
  sets: [string, string][][];
}

/** The item at a position that the data itself gave. */
export function at<T>(list: readonly T[], position: number): T {
  const item = list[position];
  if (item === undefined) throw new RangeError(`there is no item ${position} among ${list.length}`);
  return item;
}

export function isIdle(step: Step): boolean {
  return step.isRewrite && step.before === step.after;
}

/** The version before the step and the one after, or just one if they are the same. */
export function versionsOf(report: Report, step: Step): Version[] {
  return [...new Set([step.before, step.after])].map((position) => at(report.versions, position));
}

export function overlaps(span: Span, others: Span[]): boolean {
  return others.some((other) => span[0] < other[1] && other[0] < span[1]);
}
