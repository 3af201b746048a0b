// Tests a student's pass as `irlang test` does: on the traps of `examples/grading/`, and then on generated programs.
import { Store } from "../../common/store";
import { explain } from "../../engine/Engine";
import { engines } from "../../engine/engines";
import { namesIn } from "../../engine/examples";
import type { Outcome, Trial } from "../../engine/protocol";
import { hasAskedForPython } from "../optimise/PythonConsent";
import { ownFiles } from "../work/files";
import type { Work } from "../work/works";

const TRAPS = "examples/grading/";
export const GENERATED = 100;
export const SUBJECTS = [...namesIn(TRAPS).map((name) => TRAPS + name), ...Array(GENERATED).keys()];

export interface Failure {
  subject: string;
  trial: Trial;
  /** The shrunk program as a work, and what the pass makes of it. */
  work?: Work;
  outcome?: Outcome;
}

export interface Test {
  script: string;
  /** The text that is being tested, to tell when the result is out of date. */
  text: string;
  stage: "testing" | "shrinking" | "ended";
  /** How many programs have been tried, how many the pass changed, and how many never ran to an end. */
  tried: number;
  changed: number;
  untested: number;
  failure?: Failure;
  /** Why the test did not finish. */
  interruption?: string;
}

/** The latest test. It goes on while the student looks at another page. */
export const latestTest = new Store<Test | null>(null);

export function passOf(script: string): string {
  return `exec(python3 ${script})`;
}

/** It ends at the first failure, since a student mends one thing at a time. */
export async function runTest(script: string, text: string): Promise<void> {
  hasAskedForPython.value = true;
  const [passes, options] = [passOf(script), { files: ownFiles.value, mayRunPython: true }];
  let test: Test = { script, text, stage: "testing", tried: 0, changed: 0, untested: 0 };
  const update = (changes: Partial<Test>) => (latestTest.value = test = { ...test, ...changes });
  update({});
  try {
    for (const subject of SUBJECTS) {
      const trial = await engines.python.ask("trial", { passes, subject, shrinks: false }, options);
      const isUntested = trial.grade === "untested";
      update({
        tried: test.tried + 1,
        changed: test.changed + Number(trial.isChanged),
        untested: test.untested + Number(isUntested),
      });
      if (trial.grade === "ok" || isUntested) continue;

      const name = typeof subject === "string" ? subject : `generated program ${subject}`;
      update({ stage: "shrinking", failure: { subject: name, trial } });
      const { shrunk } = await engines.python.ask("trial", { passes, subject, shrinks: true }, options);
      if (!shrunk) break;
      const work = { name: "before.hir", text: shrunk.text, passes: [passes], flags: shrunk.flags };
      const outcome = await engines.python.ask("report", { job: work, hasRuns: false }, options);
      update({ failure: { subject: name, trial: { ...trial, shrunk }, work, outcome } });
      break;
    }
    update({ stage: "ended" });
  } catch (error) {
    update({ stage: "ended", interruption: explain(error) });
  }
}
