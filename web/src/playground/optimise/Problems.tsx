// What stands between a work and its result: an error, a pass's refusal, or the Stop button.
import { Terminal } from "../Terminal";
import { isPython } from "../work/works";
import type { Progress } from "./useOutcome";

interface ProblemsProps {
  progress: Progress & { retry: () => void };
  /** Whether Python may run, and the outcome that is shown is from before that. */
  isStartingPython: boolean;
  force: (position: number, forced: string) => void;
  clearInputs: () => void;
}

export function Problems({
  progress: { shown, problem, isStopped, retry },
  isStartingPython,
  force,
  clearInputs,
}: ProblemsProps) {
  const { refusal, warnings } = shown?.outcome ?? {};
  // A pipeline ends at Python that may not run yet, but the page has already said why.
  const isForPython =
    refusal && !shown?.request.mayRunPython && isPython(shown?.request.job.passes[refusal.pass] ?? "");
  function content() {
    if (isStopped) {
      return (
        <p class="banner">
          <span>Stopped. Your work is as you left it.</span>
          <button onClick={retry}>Run again</button>
        </p>
      );
    }
    if (problem !== null) {
      return (
        <div class="problem" tabIndex={0}>
          <Terminal text={problem} />
        </div>
      );
    }
    if (isStartingPython) return <p class="banner">Running the Python…</p>;
    if (refusal && !isForPython) {
      const { pass, text, forced } = refusal;
      return (
        <div class="problem" tabIndex={0}>
          <p class="toolbar">
            <b>The pipeline stops at pass {pass + 1}.</b>
            {forced && (
              <button class="primary" onClick={() => force(pass, forced)}>
                Force it
              </button>
            )}
          </p>
          <Terminal text={text} />
        </div>
      );
    }
    // An example's inputs outlive its text when a program is typed over it.
    if (shown?.outcome.report.versions[0]?.noRun?.includes("has no such")) {
      return (
        <p class="banner">
          <span>The inputs name something that this program lacks, so it was not run.</span>
          <button onClick={clearInputs}>Clear the inputs</button>
        </p>
      );
    }
    return (
      warnings && (
        <details class="problem mild">
          <summary>The dump was read with warnings</summary>
          <Terminal text={warnings} />
        </details>
      )
    );
  }
  return (
    <div class="problems" role="status">
      {content()}
    </div>
  );
}
