// A work as files, and the commands that do with them what a browser cannot.
import { useState } from "preact/hooks";

import { explain } from "../../engine/Engine";
import { builtInFiles } from "../../engine/examples";
import type { Job } from "../../engine/protocol";
import { Dialog } from "../Dialog";
import { Terminal } from "../Terminal";
import { download, textsNamedIn } from "../work/files";
import { engineFor, optionsFor, type Request } from "./useOutcome";

function shellWord(text: string): string {
  return /^[\w.,=/:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function stemOf({ name }: Job): string {
  return name.replace(/\.\w+$/, "");
}

/** What each command is for, and the command. */
function commandsFor(job: Job): [string, string][] {
  const [file, result] = [shellWord(job.name), shellWord(`${stemOf(job)}.opt.hir`)];
  const passes = job.passes.length > 0 ? `-p ${shellWord(job.passes.join())}` : "";
  const run = (flags: string, ...more: string[]) =>
    ["irlang run", file, passes, flags, ...more].filter(Boolean).join(" ");
  return [
    ["The same counters, on the command line", run(job.flags, "--stats")],
    ["A verdict here is a test. A proof needs the solver z3", `irlang equiv ${file} ${result} --prove`],
    ["Running at full speed needs a C compiler", run(job.flags.replace(/--cache\S*/, "").trim(), "--engine native")],
  ];
}

export function DownloadDialog({ request, close }: { request: Request; close: () => void }) {
  const { job, files } = request;
  const [state, setState] = useState("");
  function make(kind: "resultText" | "reportPage", name: string) {
    setState("Working…");
    engineFor(request, "runs")
      .ask(kind, { job }, optionsFor(request))
      .then((text) => download(name, text))
      .then(
        () => setState(""),
        (error: unknown) => setState(explain(error)),
      );
  }
  const row = (name: string, what: string, act: (name: string) => void) => (
    <li>
      <button class="link" onClick={() => act(name)}>
        {name}
      </button>
      <span class="quiet">{what}</span>
    </li>
  );
  const named = Object.entries(textsNamedIn(job.passes.join(), { ...builtInFiles, ...files }));
  return (
    <Dialog title="Download" close={close}>
      <ul class="rows">
        {row(job.name, "the program", (name) => download(name, job.text))}
        {row(`${stemOf(job)}.opt.hir`, "what the passes make of it", (name) => make("resultText", name))}
        {row(`${stemOf(job)}.html`, "every step, as one page that needs no network", (name) =>
          make("reportPage", name),
        )}
        {named.map(([name, text]) => row(name, "which the pipeline uses", () => download(name, text)))}
      </ul>
      <output>
        <Terminal text={state} />
      </output>
      <h3>With irlang installed</h3>
      {commandsFor(job).map(([purpose, command]) => (
        <div>
          <p class="quiet">{purpose}:</p>
          <pre class="command">{command}</pre>
        </div>
      ))}
    </Dialog>
  );
}
