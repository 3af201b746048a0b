// The engine in a worker, so that the page never waits for it.
//
// A static site cannot share memory with a worker, so nothing can interrupt one. To stop a request, the worker is
// ended and another is started. That is quick, since the WebAssembly is compiled only once.
import { Store } from "../common/store";
import { fetchPacked } from "./packed";
import type { Call, Files, Requests, Result } from "./protocol";

export class Stopped extends Error {
  override message = "Stopped.";
}

/** A failure in words, which may have colour codes. */
export function explain(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export interface Options {
  files?: Files;
  mayRunPython?: boolean;
  /** Says that the answer is no longer wanted. */
  signal?: AbortSignal;
  /** Is given the files that the request wrote. */
  keep?: (written: Record<string, Blob>) => void;
}

interface Waiting {
  request: Call["request"];
  options: Options;
  resolve: (answer: unknown) => void;
  reject: (error: Error) => void;
}

let compiled: Promise<WebAssembly.Module> | null = null;

async function compile(): Promise<WebAssembly.Module> {
  try {
    const response = await fetchPacked("engine.wasm");
    return await WebAssembly.compile(await response.arrayBuffer());
  } catch (error) {
    compiled = null;
    throw new Error(`The engine could not be loaded: ${explain(error)}`, { cause: error });
  }
}

export class Engine {
  readonly isBusy = new Store(false);
  /** How many workers have been ended. Whoever has left state in one can tell from this that it is gone. */
  generation = 0;
  readonly #patience: number;
  #worker: Worker | null = null;
  #running: Waiting | null = null;
  #queue: Waiting[] = [];

  /** `patience` is how many milliseconds a request may run on once its answer is no longer wanted. */
  constructor(patience: number) {
    this.#patience = patience;
  }

  ask<Name extends keyof Requests>(
    name: Name,
    fields: Requests[Name][0],
    options: Options = {},
  ): Promise<Requests[Name][1]> {
    return new Promise<unknown>((resolve, reject) => {
      options.signal?.throwIfAborted();
      const waiting = { request: { request: name, ...fields }, options, resolve, reject };
      options.signal?.addEventListener("abort", () => this.#abandon(waiting));
      this.#queue.push(waiting);
      this.#startNext();
    }) as Promise<Requests[Name][1]>;
  }

  /** Fails every request that has been made with `Stopped`. */
  stop(): void {
    for (const waiting of this.#queue.splice(0)) waiting.reject(new Stopped());
    if (this.#running) this.#fail(this.#running, new Stopped());
  }

  #abandon(waiting: Waiting): void {
    waiting.reject(new Stopped());
    this.#queue = this.#queue.filter((other) => other !== waiting);
    if (waiting === this.#running) setTimeout(() => this.#fail(waiting, new Stopped()), this.#patience);
  }

  #startNext(): void {
    const waiting = this.#running ? undefined : this.#queue.shift();
    this.#running ??= waiting ?? null;
    this.isBusy.value = this.#running !== null;
    if (!waiting) return;
    const worker = (this.#worker ??= new Worker("worker.js", { type: "module" }));
    worker.onmessage = ({ data }: MessageEvent<Result>) => this.#finish(waiting, data);
    worker.onerror = () => this.#fail(waiting, new Error("The engine's worker could not be started. Reload the page."));
    const { request, options } = waiting;
    (compiled ??= compile()).then(
      (engine) => {
        const call: Call = { engine, request, files: options.files ?? {}, mayRunPython: options.mayRunPython ?? false };
        worker.postMessage(call);
      },
      (error: Error) => this.#fail(waiting, error),
    );
  }

  #finish(waiting: Waiting, result: Result): void {
    if (waiting !== this.#running) return;
    if ("crash" in result) return this.#fail(waiting, new Error(result.crash));
    const { answer, written } = result;
    waiting.options.keep?.(written);
    if (answer instanceof Object && "error" in answer) waiting.reject(new Error(String(answer.error)));
    else waiting.resolve(answer);
    this.#running = null;
    this.#startNext();
  }

  /** Ends the worker, if it is still at this request. */
  #fail(waiting: Waiting, error: Error): void {
    if (waiting !== this.#running) return;
    this.#worker?.terminate();
    this.#worker = this.#running = null;
    this.generation++;
    waiting.reject(error);
    this.#startNext();
  }
}
