// No Python is loaded or run until the visitor asks, and a link's Python is asked about each time that it is opened.
import { useState } from "preact/hooks";

import { visit } from "../../common/hooks";
import { Store } from "../../common/store";
import { builtInFiles } from "../../engine/examples";
import type { Files } from "../../engine/protocol";
import { freshName, plainName, saveFile, textsNamedIn } from "../work/files";
import type { Work } from "../work/works";

/** Whether the visitor has asked for their own scripts to be run, since the page was loaded. */
export const hasAskedForPython = new Store(false);

function isOwn(work: Work): boolean {
  return work.files === undefined;
}

export function usePythonConsent(work: Work): [isAllowed: boolean, allow: () => void] {
  const [isAllowed, setAllowed] = useState(isOwn(work) && hasAskedForPython.value);
  function allow() {
    if (isOwn(work)) hasAskedForPython.value = true;
    setAllowed(true);
  }
  return [isAllowed, allow];
}

/** A link's script stays with its work, so the visitor edits a copy among their own files. */
function editCopy(name: string, text: string): void {
  const copy = freshName(plainName(name));
  saveFile(copy, text);
  visit(`pass/${encodeURIComponent(copy)}`);
}

export function PythonConsent({ work, files, allow }: { work: Work; files: Files; allow: () => void }) {
  // Every file of a link is listed, since a script may import one that the pipeline does not name.
  const scripts = Object.entries({ ...textsNamedIn(work.passes.join(), { ...builtInFiles, ...files }), ...work.files });
  return (
    <div class="consent">
      <p class="banner">
        <span>
          {isOwn(work)
            ? "This pipeline has a pass in Python, which is not loaded until you ask."
            : "This pipeline came in a link, with a pass in Python. Run it only if you trust it."}
        </span>
        <button class="primary" onClick={allow}>
          Run the Python
        </button>
      </p>
      {scripts.map(([name, text]) => (
        <details>
          <summary>Read {name}</summary>
          {!isOwn(work) && name.endsWith(".py") && (
            <p class="toolbar">
              <button onClick={() => editCopy(name, text)}>Edit a copy</button>
            </p>
          )}
          <pre>{text}</pre>
        </details>
      ))}
    </div>
  );
}
