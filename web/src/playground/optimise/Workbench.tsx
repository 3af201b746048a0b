// One work: its program, pipeline and inputs on the left, and the viewer on the right.
import { EditorView } from "@codemirror/view";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { useKeys, visit } from "../../common/hooks";
import { useStore } from "../../common/store";
import { classes } from "../../common/words";
import { isIdle, type Report } from "../../viewer/data";
import { NOTHING } from "../../viewer/links";
import { SourceLines } from "../../viewer/SourceLines";
import { Viewer } from "../../viewer/Viewer";
import { type Place, stopsOf } from "../../viewer/views";
import { assistance } from "../editor/assistance";
import { Editor, forFiles } from "../editor/Editor";
import { hir } from "../editor/hir";
import { light, lighting } from "../editor/lighting";
import { type Side, Split } from "../Split";
import { ownFiles } from "../work/files";
import type { OpenWork } from "../work/useOpenWork";
import { usesPython, type Work } from "../work/works";
import { Inputs, useDroppedData } from "./Inputs";
import { Pipeline } from "./Pipeline";
import { Problems } from "./Problems";
import { PythonConsent, usePythonConsent } from "./PythonConsent";
import { type Request, useOutcome } from "./useOutcome";
import { WorkBar } from "./WorkBar";

/** The step to show if the address names none, or one that is gone: the last that changed the program. */
function stepToShow(report: Report, wanted: string): string {
  if (stopsOf(report).some(({ id }) => id === wanted)) return wanted;
  return report.steps.findLast((step) => !isIdle(step) && step.isRewrite)?.id ?? report.steps.at(-1)?.id ?? "0";
}

interface WorkbenchProps {
  open: OpenWork;
  change: (changes: Partial<Work>) => void;
  place: Place;
}

export function Workbench({ open: { address, work }, change, place }: WorkbenchProps) {
  const [isAllowed, allow] = usePythonConsent(work);
  const [own, mayRunPython] = [useStore(ownFiles), isAllowed && usesPython(work)];
  const request = useMemo((): Request => {
    const { files, ...job } = work;
    return { job, files: { ...own, ...files }, mayRunPython };
  }, [work, own, mayRunPython]);
  const progress = useOutcome(request);
  const { shown, problem, isStopped, loadView } = progress;
  const report = shown?.outcome.report;
  const source = useMemo(() => report && new SourceLines(report), [report]);

  const [side, setSide] = useState<Side>(1);
  const [isWide, setWide] = useState(false);
  useKeys({ s: () => setWide(!isWide) });
  const go = ({ step, view }: Place) => visit(`${address}/${step}/${view}`);
  const step = report ? stepToShow(report, place.step) : "";
  useDroppedData(work, shown?.request === request ? shown.outcome : null, (flags) => {
    go({ step, view: "images" });
    change({ flags });
    setSide(1);
  });

  // The editor and the viewer follow each other: the cursor picks a line, and the pointer lights up source.
  const editor = useRef<EditorView | null>(null);
  const [line, setLine] = useState<number | null>(null);
  const [pointed, point] = useState(NOTHING);
  const [extensions] = useState(() => [
    forFiles,
    hir,
    assistance(work.name),
    lighting,
    EditorView.updateListener.of(({ selectionSet, state }) => {
      if (selectionSet) setLine(state.doc.lineAt(state.selection.main.head).number - 1);
    }),
  ]);
  useEffect(() => {
    if (editor.current && source) light(editor.current, source.partsOf(pointed));
  }, [source, pointed]);

  /** Changes the pipeline, and shows the step that the first pass not yet applied will make. */
  function extend(passes: string[]) {
    const next = passes.at(-1) === "opt" ? "" : String(report?.steps.length ?? "");
    go({ step: next, view: place.view });
    change({ passes });
  }
  function edit(text: string) {
    point(NOTHING);
    change({ text });
  }

  return (
    <Split titles={["Program", "Result"]} side={side} choose={setSide} isSingle={isWide}>
      <>
        <WorkBar address={address} work={work} request={request} />
        <Editor label="Program" text={work.text} onChange={edit} extensions={extensions} view={editor} />
        <div class="settings">
          <Pipeline
            passes={work.passes}
            setPasses={(passes) => change({ passes })}
            extend={extend}
            outcome={shown?.outcome}
            step={step}
          />
          <Inputs flags={work.flags} setFlags={(flags) => change({ flags })} />
        </div>
      </>
      <>
        {usesPython(work) && !isAllowed && <PythonConsent work={work} files={request.files} allow={allow} />}
        <div
          class={classes("result", (problem !== null || (isStopped && shown?.request !== request)) && "stale")}
          data-length={shown?.request.job.text.length}
        >
          {report && source && (
            <Viewer {...{ report, source, go, line, pointed, point, loadView }} place={{ step, view: place.view }} />
          )}
          {!report && !problem && !isStopped && <p class="sheet quiet">Working…</p>}
        </div>
        <Problems
          progress={progress}
          isStartingPython={mayRunPython && !shown?.request.mayRunPython}
          force={(position, forced) => extend(work.passes.with(position, forced))}
          clearInputs={() => change({ flags: "" })}
        />
      </>
    </Split>
  );
}
