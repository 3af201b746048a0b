// The REPL, with the commands of the terminal's.
import { useEffect } from "preact/hooks";

import { useStore } from "../../common/store";
import { engines } from "../../engine/engines";
import { download } from "../work/files";
import { lastOpened, usualAddress, workAt } from "../work/useOpenWork";
import type { Work } from "../work/works";
import { Console } from "./Console";
import { Session } from "./Session";

const session = new Session("repl", engines.repl);
const SUGGESTIONS = ["(x*x + 1)*(x*x + y)", ":cse", ":why", ":help"];

/** The name under which the REPL finds what the editor holds. */
function fileOf({ name }: Work): string {
  return `editor${/\.\w+$/.exec(name)?.[0] ?? ".hir"}`;
}

function submit(input: string): void {
  const work = lastOpened.value;
  void session.submit(input, work ? { [fileOf(work)]: work.text } : {});
}

/** The inputs that succeeded, as a script for `irlang replay`. */
function downloadScript(): void {
  const inputs = session.entries.value.filter(
    ({ hasSucceeded, replies }) => hasSucceeded && replies?.[0]?.kind !== "edit",
  );
  download(
    "session.repl",
    inputs.map(({ input }) => (/^[\w.$]+:/.test(input) ? `${input}\n\n\n` : `${input}\n`)).join(""),
  );
}

export function ReplPage() {
  const work = useStore(lastOpened);
  useEffect(() => {
    if (!work) void workAt(usualAddress()).then((found) => typeof found !== "string" && (lastOpened.value = found));
  }, [work]);
  return (
    <main class="pane repl">
      <div class="toolbar heads">
        <h2>REPL</h2>
        {work && <button onClick={() => submit(`:load ${fileOf(work)}`)}>Load {work.name}</button>}
        <button onClick={downloadScript}>Download</button>
        <button onClick={() => confirm("Forget this session and all its inputs?") && session.clear()}>Clear</button>
      </div>
      <Console session={session} submit={submit}>
        <p>
          Type a statement, a function or an expression, and then apply passes to it one at a time. To begin, try these
          in turn:
        </p>
        <p class="actions">
          {SUGGESTIONS.map((input) => (
            <button onClick={() => submit(input)}>
              <code>{input}</code>
            </button>
          ))}
        </p>
      </Console>
    </main>
  );
}
