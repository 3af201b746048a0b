// A pass in Python: its script on the left, and its test on the right. The address is `#pass/SCRIPT`.
import { type Extension, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { useEffect, useState } from "preact/hooks";

import { visit } from "../../common/hooks";
import { recall, remember, useStore } from "../../common/store";
import { builtInFiles, namesIn } from "../../engine/examples";
import { Editor, forFiles } from "../editor/Editor";
import { hasAskedForPython } from "../optimise/PythonConsent";
import { type Side, Split } from "../Split";
import { deleteFile, download, ownFiles, saveFile } from "../work/files";
import { exampleWork, FIRST_EXAMPLE } from "../work/gallery";
import { lastOpened } from "../work/useOpenWork";
import { saveUnlessKept } from "../work/works";
import { Guide } from "./Guide";
import { latestTest, passOf, runTest } from "./testing";
import { TestResult } from "./TestResult";

const LAST_SCRIPT = "last-script";
/** The examples that are passes, and not analyses. */
const STARTERS = namesIn("examples/passes/").filter((name) => /(function|program)_pass/.test(builtInFiles[name] ?? ""));

function usePythonEditing(): Extension | null {
  const [extensions, setExtensions] = useState<Extension | null>(null);
  useEffect(() => {
    const press = () => (document.querySelector<HTMLElement>("#test")?.click(), true);
    const testKey = Prec.high(keymap.of([{ key: "Mod-Enter", run: press }]));
    import("../editor/python").then(
      (python) => setExtensions([testKey, forFiles, python.default]),
      // With no network before Python's first use, the pass can still be edited, as plain text.
      () => setExtensions([testKey, forFiles]),
    );
  }, []);
  return extensions;
}

export function PassPage({ script: wanted }: { script?: string }) {
  const [own, test, extensions] = [useStore(ownFiles), useStore(latestTest), usePythonEditing()];
  const scripts = [...new Set([...STARTERS, ...Object.keys(own).filter((name) => name.endsWith(".py"))])];
  const known = (name?: string) => scripts.find((each) => encodeURIComponent(each) === name);
  const script = known(wanted) ?? known(recall(LAST_SCRIPT, "")) ?? "starter.py";
  useEffect(() => remember(LAST_SCRIPT, encodeURIComponent(script)), [script]);
  const saved = own[script];
  const text = typeof saved === "string" ? saved : (builtInFiles[script] ?? "");

  const [side, setSide] = useState<Side>(0);
  const isRunning = test !== null && test.stage !== "ended";
  function startTest() {
    setSide(1);
    if (!isRunning) void runTest(script, text);
  }
  /** On the program that was last in the editor, as a new work. */
  function apply() {
    const work = lastOpened.value ?? exampleWork(FIRST_EXAMPLE);
    hasAskedForPython.value = true;
    if (work) visit(saveUnlessKept({ name: work.name, text: work.text, flags: work.flags, passes: [passOf(script)] }));
  }
  return (
    <Split titles={["Script", "Test"]} side={side} choose={setSide}>
      <>
        <div class="toolbar heads">
          <select
            aria-label="Script"
            value={script}
            onChange={({ currentTarget }) => visit(`pass/${encodeURIComponent(currentTarget.value)}`)}
          >
            {scripts.map((name) => (
              <option>{name}</option>
            ))}
          </select>
          <span class="spacer" />
          {saved !== undefined && script in builtInFiles && (
            <button onClick={() => confirm(`Give up your changes to ${script}?`) && deleteFile(script)}>Reset</button>
          )}
          <button onClick={() => download(script, text)}>Download</button>
          <button onClick={apply} title="Apply the pass to the program in the editor">
            Apply
          </button>
          <button id="test" class="primary" aria-disabled={isRunning} onClick={startTest} title="Ctrl-Enter">
            Test
          </button>
        </div>
        {extensions && (
          <Editor
            key={script}
            label="Python script"
            text={text}
            onChange={(edited) => saveFile(script, edited)}
            extensions={extensions}
          />
        )}
        <p class="settings quiet">Tab indents. To leave the editor, press Escape and then Tab.</p>
      </>
      <div class="sheet" tabIndex={0}>
        <div class="test" role="status">
          {test && (test.script === script || isRunning) && <TestResult test={test} isCurrent={test.text === text} />}
        </div>
        <Guide />
      </div>
    </Split>
  );
}
