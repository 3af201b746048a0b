// The page's engines. Each has its own worker, so that a long run never holds up the diff for the next keystroke.
import { Store } from "../common/store";
import { Engine } from "./Engine";
import type { Catalogue } from "./protocol";

export const engines = {
  /** Diagnostics, hover and completion. */
  language: new Engine(1_000),
  /** Passes, diffs and graphs. */
  diffs: new Engine(1_000),
  /** Counters and verdicts. An edit makes them useless, and the next diff can use the processor. */
  runs: new Engine(0),
  /** All of those for a pipeline that has Python in it. Python takes seconds to start again. */
  python: new Engine(10_000),
  repl: new Engine(0),
  lesson: new Engine(0),
};

export const isAnyBusy = new Store(false);
for (const engine of Object.values(engines)) {
  engine.isBusy.watch(() => (isAnyBusy.value = Object.values(engines).some(({ isBusy }) => isBusy.value)));
}

export function stopAll(): void {
  for (const engine of Object.values(engines)) engine.stop();
}

/** The passes, views, lessons and commands. It is empty until the engine has started. */
export const catalogue = new Store<Catalogue>({ passes: [], views: [], lessons: [], commands: [] });

export function loadCatalogue(): void {
  const RETRY_MS = 2_000;
  // This also starts the worker that the first diff needs.
  engines.diffs.ask("catalogue", {}).then(
    (answer) => (catalogue.value = answer),
    () => setTimeout(loadCatalogue, RETRY_MS),
  );
}
