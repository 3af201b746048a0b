// No Python is loaded or run until the visitor asks, and a link's Python is asked about each time that it is opened.
import { useState } from "preact/hooks";

import { Store } from "../../common/store";
import { builtInFiles } from "../../engine/examples";
import type { Files } from "../../engine/protocol";
import { textsNamedIn } from "../work/files";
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

export function PythonConsent({ work, files, allow }: { work: Work; files: Files; allow: () => void }) {
  const scripts = Object.entries(textsNamedIn(work.passes.join(), { ...builtInFiles, ...files }));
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
          <pre>{text}</pre>
        </details>
      ))}
    </div>
  );
}
