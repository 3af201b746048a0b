// The world outside the engine: files, the clock and Python. `src/playground/host.rs` calls these functions.
import picture from "../../../examples/picture.png";
import { fromBase64 } from "../common/bytes";
import { builtInFiles } from "../engine/examples";
import type { Files } from "../engine/protocol";
import type { Python } from "./python";

/** Only workers have it, so TypeScript's library for pages does not. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const PICTURES = { "examples/picture.png": new Blob([fromBase64(picture)]) };

let files = new Map<string, string | Blob>();
let written = new Map<string, Blob>();
let python: Python | null = null;
let panic = "";

export function beginCall(ownFiles: Files, pythonToUse: Python | null): void {
  files = new Map(Object.entries({ ...builtInFiles, ...PICTURES, ...ownFiles }));
  written = new Map();
  python = pythonToUse;
  python?.takeScripts(files);
}

export function writtenFiles(): Record<string, Blob> {
  return Object.fromEntries(written);
}

export function lastPanic(): string {
  return panic;
}

export function readFile(name: string): Uint8Array | undefined {
  const file = files.get(name);
  if (typeof file === "string") return new TextEncoder().encode(file);
  return file && new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
}

export function fileSize(name: string): number | undefined {
  const file = files.get(name);
  return file === undefined ? undefined : new Blob([file]).size;
}

export function writeFile(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const blob = new Blob([bytes]);
  files.set(name, blob);
  written.set(name, blob);
}

export function milliseconds(): number {
  return performance.now();
}

export function runPython(args: string[], input: string): string | undefined {
  return python?.run(args, input);
}

export function notePanic(message: string): void {
  panic = message;
}
