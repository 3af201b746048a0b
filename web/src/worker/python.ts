// Pyodide with the irlang library. Neither this file nor Pyodide is fetched until the visitor asks for Python.
import { answerPython } from "irlang:engine";
import library from "irlang:python";
import type * as Pyodide from "pyodide";

import runner from "./runner.py";

export interface Python {
  /** Puts the .py files among these where a script can be run from, or imported. */
  takeScripts(files: Map<string, string | Blob>): void;
  /** Runs a script on one program, and gives its output and its log as JSON. */
  run(args: string[], input: string): string;
}

async function load(): Promise<Python> {
  const indexURL = new URL("pyodide/", location.href).href;
  const { loadPyodide } = (await import(`${indexURL}pyodide.mjs`)) as typeof Pyodide;
  // A pass has no need of the browser, so `import js` finds nothing.
  const pyodide = await loadPyodide({ indexURL, jsglobals: {} });
  const packages = pyodide.runPython("import site; site.getsitepackages()[0]") as string;
  const disk = pyodide.FS as { mkdirTree(path: string): void; writeFile(path: string, text: string): void };
  disk.mkdirTree(`${packages}/irlang`);
  for (const [name, text] of Object.entries(library)) disk.writeFile(`${packages}/irlang/${name}`, text);
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  pyodide.registerJsModule("page", { ask_engine: answerPython });
  pyodide.runPython(runner, { filename: "runner.py" });
  const [takeScripts, run] = ["take_scripts", "run"].map(
    (name) => pyodide.runPython(name) as (...texts: string[]) => string,
  );
  if (!takeScripts || !run) throw new Error("runner.py lacks its functions");
  return {
    takeScripts(files) {
      const scripts = [...files].filter(([name, file]) => name.endsWith(".py") && typeof file === "string");
      takeScripts(JSON.stringify(Object.fromEntries(scripts)));
    },
    run: (args, input) => run(JSON.stringify(args), input),
  };
}

let started: Promise<Python> | null = null;

export function startPython(): Promise<Python> {
  return (started ??= load());
}
