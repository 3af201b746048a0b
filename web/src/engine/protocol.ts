// What the page may ask the engine, and what it answers. `src/playground/` is the other side.
import type { Analysis, Report } from "../viewer/data";

/** Text with a terminal's colour codes. */
export type Styled = string;

export interface Job {
  name: string;
  text: string;
  passes: string[];
  /** As `irlang report` takes them. */
  flags: string;
}

export interface Outcome {
  report: Report;
  /** For each pass that was applied, the number of its last step. */
  lastSteps: number[];
  /** The pass at which the pipeline ended early, and how to have it applied all the same. */
  refusal: { pass: number; text: Styled; forced: string | null } | null;
  warnings: Styled;
  buffers: { name: string; rank: number; isOut: boolean; holdsPixels: boolean }[];
}

export interface Item {
  name: string;
  summary: string;
}

export interface Catalogue {
  passes: (Item & { usage: string[] })[];
  views: Item[];
  lessons: Item[];
  commands: string[];
}

/** Both count from 0, as the Language Server Protocol does. */
export interface Position {
  line: number;
  character: number;
}

export interface TextRange {
  start: Position;
  end: Position;
}

export interface Problem {
  range: TextRange;
  severity: "error" | "warning";
  code: string | null;
  message: string;
  label: string | null;
  notes: string[];
  help: string | null;
  fix: { title: string; edit: { range: TextRange; text: string } } | null;
}

export interface Goal {
  counter: string;
  most: number;
  start: number;
}

export interface Task {
  goals: Goal[];
  method: "hand" | "passes" | null;
}

export type Cue = { type: string } | { solve: Task } | { advice: string };

export interface LessonPage {
  number: number;
  pages: number;
  is_exercise: boolean;
  heading: string;
  prose: string;
}

/** The replies that the page draws itself. It shows any other as a terminal would. */
export type Reply = { text: Styled } & (
  | { kind: "printed"; data: string }
  | { kind: "prose"; data: string }
  | { kind: "lesson_code"; data: string }
  | { kind: "view"; data: Analysis | null }
  | { kind: "page"; data: LessonPage }
  | { kind: "guidance"; data: { remark: string; cue: Cue } }
  | { kind: "cue"; data: Cue }
  | { kind: "edit"; data: { number: number; text: string } }
  | { kind: "dropped"; data: { reason: string; text: string } }
  | { kind: "errors" | "solved" | "quit" }
);

export interface Trial {
  grade: "ok" | "miscompiled" | "invalid IR" | "crashed" | "timed out" | "untested";
  isChanged: boolean;
  problem: Styled;
  /** A small program that goes wrong in the same way, and the inputs that show it. */
  shrunk: { text: string; symptom: Styled; flags: string } | null;
}

interface Source {
  name: string;
  text: string;
}

/** For each request, its fields and its answer. */
export interface Requests {
  catalogue: [object, Catalogue];
  problems: [Source, Problem[]];
  hover: [Source & { position: Position }, { range: TextRange; code: string; text: string } | null];
  completions: [
    Source & { position: Position },
    { range: TextRange; items: { label: string; kind: string; detail: string; meaning: string }[] },
  ];
  report: [{ job: Job; hasRuns: boolean }, Outcome];
  view: [{ job: Job; step: number; name: string }, Analysis];
  resultText: [{ job: Job }, string];
  reportPage: [{ job: Job }, string];
  split: [{ text: string }, { isIncomplete: boolean; inputs: string[] }];
  input: [{ text: string }, { replies: Reply[]; version: number }];
  restart: [object, null];
  /** The subject is a file, or the number of a generated program. */
  trial: [{ passes: string; subject: string | number; shrinks: boolean }, Trial];
}

export type Files = Record<string, string | Blob>;

/** What the page sends to a worker. */
export interface Call {
  engine: WebAssembly.Module;
  request: { request: keyof Requests; text?: string };
  /** The visitor's files. The examples are always there too. */
  files: Files;
  /** Without this no Python runs, and none is loaded. */
  mayRunPython: boolean;
}

/** What comes back. After a crash the worker is not used again. */
export type Result = { answer: unknown; written: Record<string, Blob> } | { crash: string };
