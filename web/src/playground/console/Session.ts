// A REPL session that outlives its worker.
//
// The engine's state is lost with a reload or with the Stop button. But it follows from the inputs that succeeded, so
// those are kept here, and are given again to a new worker before the next input. They are also how two tabs share a session.
import { keysUnder, recall, remember, Store } from "../../common/store";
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

/** What an input writes is kept as text if it is such a file, and no larger than this, so that an entry can copy it. */
const [TEXT_FILE, LARGEST_TEXT] = [/\.(hir|json|repl)$/, 100_000];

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
  readonly entries = new Store<Entry[]>([]);
  /** Where what is typed but not yet sent is kept: the prompt's text, and under it that of each `:edit`. */
  readonly draftKey: string;
  readonly #key: string;
  readonly #engine: Engine;
  readonly #opening: string[];
  /** What the storage held when this tab last read or wrote it, as JSON. */
  #stored = "[]";
  /** Each input waits for the one before. */
  #turn: Promise<unknown> = Promise.resolve();

  /** `opening` is the inputs that come before the visitor's, such as those that open a page of a lesson. */
  constructor(key: string, engine: Engine, opening: string[] = []) {
    this.#key = key;
    this.#engine = engine;
    this.#opening = opening;
    this.draftKey = `draft/${key}`;
    this.#read();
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

  /** Shows what another tab has added. */
  catchUp(): void {
    void this.#inTurn(() => Promise.resolve(this.#read()));
  }

  clear(): void {
    this.#engine.stop();
    void this.#inTurn(() => {
      holders.delete(this.#engine);
      this.#keep([]);
      const edits = `${this.draftKey}/edit/`;
      for (const position of keysUnder(edits)) remember(edits + position, null);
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
    this.#read();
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
    let written: Record<string, Blob> = {};
    let done: Entry;
    try {
      const known = await this.#restore(earlier);
      const answer = await this.#engine.ask(
        "input",
        { text: input },
        { files, keep: (blobs) => (written = blobs), mayRunPython: mayRunPython(input) },
      );
      for (const [name, blob] of Object.entries(written)) {
        saveFile(name, TEXT_FILE.test(name) && blob.size <= LARGEST_TEXT ? await blob.text() : blob);
      }
      const named = textsNamedIn([input, ...Object.keys(known)].join(" "), files);
      done = {
        ...entry,
        versions: [version, answer.version],
        replies: answer.replies,
        written: Object.keys(written),
        hasSucceeded: !answer.replies.some(({ kind }) => kind === "errors"),
        files: Object.fromEntries(Object.entries(named).filter(([name, text]) => known[name] !== text)),
      };
    } catch (error) {
      done = { ...entry, replies: failure(error) };
    }
    this.#read();
    this.#keep(this.entries.value.toSpliced(earlier.length, 1, done));
    return done;
  }

  /** Takes the stored entries if they are not this tab's own, so that it never writes over another tab's. */
  #read(): void {
    const entries = recall<Entry[]>(this.#key, []);
    if (JSON.stringify(entries) === this.#stored) return;
    this.#stored = JSON.stringify(entries);
    this.entries.value = entries.map((entry) => ({ ...entry, replies: entry.replies ?? failure(new Stopped()) }));
    if (holders.get(this.#engine)?.session === this) holders.delete(this.#engine);
  }

  #keep(entries: Entry[]): void {
    this.entries.value = entries;
    let room = MOST_KEPT;
    const trimmed = entries.toReversed().map((entry) => {
      room -= room > 0 ? JSON.stringify(entry.replies).length : 0;
      return room > 0 ? entry : { ...entry, replies: [] };
    });
    this.#stored = JSON.stringify(trimmed.reverse());
    remember(this.#key, entries.length > 0 ? trimmed : null);
  }
}
