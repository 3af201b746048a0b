// A REPL session that outlives its worker.
//
// The engine's state is lost with a reload or with the Stop button. But it follows from the inputs that succeeded, so
// those are kept here, and are given again to a new worker before the next input.
import { recall, remember, Store } from "../../common/store";
import { type Engine, explain, Stopped } from "../../engine/Engine";
import type { Files, Reply } from "../../engine/protocol";
import { ownFiles, saveFile, textsNamedIn } from "../work/files";
import { isPython } from "../work/works";

export interface Entry {
  input: string;
  /** The number of the version that it was typed at, and of the one that it left. */
  versions: [before: number, after: number];
  /** `null` while it runs. */
  replies: Reply[] | null;
  hasSucceeded: boolean;
  /** The texts that it could read, where they differ from those of earlier inputs. */
  files: Record<string, string>;
  written: string[];
}

/** Characters of replies that are kept across a reload. Older inputs are kept without theirs. */
const MOST_KEPT = 200_000;

/** The session whose state each engine's present worker has. */
const holders = new Map<Engine, { session: Session; generation: number }>();

function mayRunPython(input: string): boolean {
  return input.trimStart().startsWith(":") && isPython(input);
}

function failure(error: unknown): Reply[] {
  const text = error instanceof Stopped ? "Stopped. The session is as it was before this input." : explain(error);
  return [{ kind: "errors", text }];
}

export class Session {
  readonly entries: Store<Entry[]>;
  readonly #key: string;
  readonly #engine: Engine;
  readonly #opening: string[];
  /** Each input waits for the one before. */
  #turn: Promise<unknown> = Promise.resolve();

  /** `opening` is the inputs that come before the visitor's, such as those that open a page of a lesson. */
  constructor(key: string, engine: Engine, opening: string[] = []) {
    this.#key = key;
    this.#engine = engine;
    this.#opening = opening;
    this.entries = new Store(
      recall<Entry[]>(key, []).map((entry) => ({ ...entry, replies: entry.replies ?? failure(new Stopped()) })),
    );
  }

  get version(): number {
    return this.entries.value.at(-1)?.versions[1] ?? 0;
  }

  /** Gives the replies to the last input of the opening. */
  open(): Promise<Reply[]> {
    return this.#inTurn(() => this.#restart());
  }

  submit(input: string, otherFiles: Files = {}): Promise<Entry> {
    return this.#inTurn(() => this.#carryOut(input, { ...ownFiles.value, ...otherFiles }));
  }

  clear(): void {
    this.#engine.stop();
    void this.#inTurn(() => {
      holders.delete(this.#engine);
      this.#keep([]);
      return Promise.resolve();
    });
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => null);
    return result;
  }

  async #restart(): Promise<Reply[]> {
    holders.delete(this.#engine);
    // All are queued at once, so that another session's inputs cannot come between them.
    const restarted = this.#engine.ask("restart", {});
    const [, ...answers] = await Promise.all([
      restarted,
      ...this.#opening.map((text) => this.#engine.ask("input", { text })),
    ]);
    return answers.at(-1)?.replies ?? [];
  }

  /** Brings the engine to where these entries left it, unless it is there. Gives the texts that they read. */
  async #restore(entries: Entry[]): Promise<Record<string, string>> {
    const holder = holders.get(this.#engine);
    const isHeld = holder?.session === this && holder.generation === this.#engine.generation;
    if (!isHeld) await this.#restart();
    const texts: Record<string, string> = {};
    for (const { input, files } of entries.filter(({ hasSucceeded }) => hasSucceeded)) {
      Object.assign(texts, files);
      const options = { files: { ...ownFiles.value, ...texts }, mayRunPython: mayRunPython(input) };
      if (!isHeld) await this.#engine.ask("input", { text: input }, options);
    }
    holders.set(this.#engine, { session: this, generation: this.#engine.generation });
    return texts;
  }

  async #carryOut(input: string, files: Files): Promise<Entry> {
    const [earlier, version] = [this.entries.value, this.version];
    const entry: Entry = {
      input,
      versions: [version, version],
      replies: null,
      hasSucceeded: false,
      files: {},
      written: [],
    };
    this.#keep([...earlier, entry]);
    function keep(written: Record<string, Blob>) {
      for (const [name, blob] of Object.entries(written)) saveFile(name, blob);
      entry.written = Object.keys(written);
    }
    let done: Entry;
    try {
      const known = await this.#restore(earlier);
      const answer = await this.#engine.ask(
        "input",
        { text: input },
        { files, keep, mayRunPython: mayRunPython(input) },
      );
      const named = textsNamedIn([input, ...Object.keys(known)].join(" "), files);
      done = {
        ...entry,
        versions: [version, answer.version],
        replies: answer.replies,
        hasSucceeded: !answer.replies.some(({ kind }) => kind === "errors"),
        files: Object.fromEntries(Object.entries(named).filter(([name, text]) => known[name] !== text)),
      };
    } catch (error) {
      done = { ...entry, replies: failure(error) };
    }
    this.#keep([...earlier, done]);
    return done;
  }

  #keep(entries: Entry[]): void {
    this.entries.value = entries;
    let room = MOST_KEPT;
    const trimmed = entries.toReversed().map((entry) => {
      room -= room > 0 ? JSON.stringify(entry.replies).length : 0;
      return room > 0 ? entry : { ...entry, replies: [] };
    });
    remember(this.#key, entries.length > 0 ? trimmed.reverse() : null);
  }
}
