// What the engine makes of a job: first its diffs, at once, and then its counters and verdicts, when typing pauses.
import { useCallback, useLayoutEffect, useState } from "preact/hooks";

import { explain, type Options, Stopped } from "../../engine/Engine";
import { engines } from "../../engine/engines";
import type { Files, Job, Outcome } from "../../engine/protocol";
import type { LoadView } from "../../viewer/graph/StepGraphs";

const PAUSE_MS = 300;

/** All that an outcome depends on. */
export interface Request {
  job: Job;
  files: Files;
  mayRunPython: boolean;
}

export interface Progress {
  /** The last outcome, and what it is the outcome of. It stays while the program has an error. */
  shown: { outcome: Outcome; request: Request } | null;
  problem: string | null;
  isStopped: boolean;
}

export function engineFor({ mayRunPython }: Request, work: "diffs" | "runs") {
  return engines[mayRunPython ? "python" : work];
}

export function optionsFor({ files, mayRunPython }: Request, signal?: AbortSignal): Options {
  return { files, mayRunPython, signal };
}

export function useOutcome(request: Request): Progress & { retry: () => void; loadView: LoadView } {
  const [progress, setProgress] = useState<Progress>({ shown: null, problem: null, isStopped: false });
  const [attempt, setAttempt] = useState(0);

  useLayoutEffect(() => {
    const control = new AbortController();
    const { signal } = control;
    async function stage(work: "diffs" | "runs") {
      const fields = { job: request.job, hasRuns: work === "runs" };
      const outcome = await engineFor(request, work).ask("report", fields, optionsFor(request, signal));
      setProgress({ shown: { outcome, request }, problem: null, isStopped: false });
    }
    async function stages() {
      await stage("diffs");
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      await stage("runs");
    }
    stages().catch((error: unknown) => {
      const isStopped = error instanceof Stopped;
      if (!signal.aborted)
        setProgress(({ shown }) => ({ shown, problem: isStopped ? null : explain(error), isStopped }));
    });
    return () => control.abort();
  }, [request, attempt]);

  const shownRequest = progress.shown?.request ?? request;
  const loadView = useCallback<LoadView>(
    (step, name, signal) =>
      engineFor(shownRequest, "diffs").ask(
        "view",
        { job: shownRequest.job, step, name },
        optionsFor(shownRequest, signal),
      ),
    [shownRequest],
  );
  function retry() {
    setProgress({ ...progress, isStopped: false });
    setAttempt(attempt + 1);
  }
  return { ...progress, retry, loadView };
}
