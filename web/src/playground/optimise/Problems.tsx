// What stands between a work and its result: an error, a pass's refusal, or the Stop button.
import { Terminal } from "../Terminal";
import type { Progress } from "./useOutcome";

interface ProblemsProps {
  progress: Progress & { retry: () => void };
  /** Then the pipeline ends at its Python, and the page has already said why. */
  awaitsPython: boolean;
  force: (position: number, forced: string) => void;
}

export function Problems({ progress: { shown, problem, isStopped, retry }, awaitsPython, force }: ProblemsProps) {
  const { refusal, warnings } = shown?.outcome ?? {};
  const isForPython = awaitsPython && refusal && shown?.request.job.passes[refusal.pass]?.includes("exec");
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
