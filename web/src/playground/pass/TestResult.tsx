// How a test of a pass is going, and the shrunk failure that it found.
import { useMemo } from "preact/hooks";

import { visit } from "../../common/hooks";
import { Quiet } from "../../common/Text";
import { count } from "../../common/words";
import type { Outcome } from "../../engine/protocol";
import { Diff } from "../../viewer/diff/Diff";
import { rowsOf } from "../../viewer/diff/rows";
import { NOTHING } from "../../viewer/links";
import { SourceLines } from "../../viewer/SourceLines";
import { Listing } from "../console/Replies";
import { Terminal } from "../Terminal";
import { saveUnlessKept } from "../work/works";
import { type Failure, GENERATED, passOf, SUBJECTS, type Test } from "./testing";

const HEADLINES: Record<string, string | undefined> = {
  miscompiled: "The pass changes what a program does",
  "invalid IR": "The pass gives back an invalid program",
  crashed: "The pass crashes",
  "timed out": "The pass makes a program run on where it used to end",
};

function ignore(): void {
  // There is no source pane here to light up.
}

function PassDiff({ outcome: { report } }: { outcome: Outcome }) {
  const [rows, source] = useMemo(
    () => [rowsOf(report, report.steps.at(-1) ?? report.whole), new SourceLines(report)],
    [report],
  );
  return <Diff rows={rows} source={source} point={ignore} lit={NOTHING} />;
}

function FailureView({
  failure: { subject, trial, work, outcome },
  isShrinking,
}: {
  failure: Failure;
  isShrinking: boolean;
}) {
  // No program is to blame for a script that fails on an empty one, as it does with a syntax error.
  if (work?.text.trim() === "") {
    return (
      <>
        <h3 class="different">✗ {HEADLINES[trial.grade]}, even on an empty program</h3>
        <Terminal text={trial.shrunk?.symptom ?? trial.problem} />
      </>
    );
  }
  return (
    <>
      <h3 class="different">✗ {HEADLINES[trial.grade]}</h3>
      <Quiet
        text={`Found on \`${subject}\`${work ? ", and shrunk to this:" : isShrinking ? ". Shrinking it…" : "."}`}
      />
      {work && outcome && (outcome.refusal ? <Listing text={work.text} /> : <PassDiff outcome={outcome} />)}
      <Terminal text={trial.shrunk?.symptom ?? trial.problem} />
      {work?.flags && <Quiet text={`The input that shows it: \`${work.flags}\``} />}
      {work && (
        <p>
          <button onClick={() => visit(saveUnlessKept(work))}>Open this case in Optimise</button>
        </p>
      )}
    </>
  );
}

function Success({ test: { tried, changed, untested, script } }: { test: Test }) {
  const leftOut = untested > 0 ? ` On ${untested} more, nothing could be tested.` : "";
  return (
    <>
      <h3 class="tested">✓ Tested: no difference on {count(tried - untested, "program")}</h3>
      <p>
        {changed === 0 ? "But the pass changed none of them." : `The pass changed ${changed} of them.`}
        {leftOut} This is a test, and no proof.
      </p>
      <Quiet text="With irlang installed, this command makes the same test, and a larger number goes further:" />
      <pre class="command">{`irlang test -p '${passOf(script)}' examples/grading --random ${GENERATED}`}</pre>
    </>
  );
}

export function TestResult({ test, isCurrent }: { test: Test; isCurrent: boolean }) {
  const { stage, tried, failure, interruption } = test;
  return (
    <>
      {!isCurrent && <Quiet text="The script has changed since this test." />}
      {stage === "testing" && (
        <p class="actions">
          <progress max={SUBJECTS.length} value={tried > 0 ? tried : undefined} />
          {tried > 0 ? `${tried} of ${count(SUBJECTS.length, "program")}` : "Starting Python…"}
        </p>
      )}
      {interruption && <Terminal text={interruption} />}
      {failure && <FailureView failure={failure} isShrinking={stage === "shrinking"} />}
      {stage === "ended" && !failure && !interruption && <Success test={test} />}
    </>
  );
}
