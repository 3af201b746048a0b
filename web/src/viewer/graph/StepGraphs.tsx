// A step's view of an analysis: which analysis, and of the version before, after, or both.
import { useEffect, useState } from "preact/hooks";

import { Quiet } from "../../common/Text";
import { type Analysis, at, type Report, type Step } from "../data";
import type { Links } from "../links";
import { tabOf } from "../views";
import { Analyses } from "./Analyses";

/** Gives the view with this name, of the program after the step at this position. */
export type LoadView = (step: number, name: string, signal: AbortSignal) => Promise<Analysis>;

const SIDES = ["Before", "After", "Both"] as const;

interface StepGraphsProps {
  report: Report;
  step: Step;
  view: string;
  goToView: (view: string) => void;
  links: Links;
  loadView: LoadView;
}

export function StepGraphs({ report, step, view, goToView, links, loadView }: StepGraphsProps) {
  const [chosenSide, setSide] = useState<(typeof SIDES)[number] | null>(null);
  // What a loop transformation does shows best in the two iteration spaces side by side.
  const side = chosenSide ?? (view === "deps" ? "Both" : "After");
  const [before, after] = [at(report.versions, step.before).step, at(report.versions, step.after).step];
  const [loaded, setLoaded] = useState<{ view: string; analyses: Analysis[] } | null>(null);
  useEffect(() => {
    const control = new AbortController();
    const steps = new Set({ Before: [before], After: [after], Both: [before, after] }[side]);
    const failure = (error: unknown): Analysis[] => [{ graphs: [], spaces: [], text: null, note: String(error) }];
    void Promise.all([...steps].map((position) => loadView(position, view, control.signal)))
      .catch(failure)
      .then((analyses) => control.signal.aborted || setLoaded({ view, analyses }));
    return () => control.abort();
  }, [before, after, side, view, loadView]);

  const choices = Object.entries(tabOf(view)?.views ?? {});
  const controls = [
    choices.length > 1 && (
      <select aria-label="Analysis" value={view} onChange={({ currentTarget }) => goToView(currentTarget.value)}>
        {choices.map(([name, title]) => (
          <option value={name}>{title}</option>
        ))}
      </select>
    ),
    before !== after && (
      <span class="group">
        {SIDES.map((name) => (
          <button aria-pressed={name === side} onClick={() => setSide(name)}>
            {name}
          </button>
        ))}
      </span>
    ),
  ];
  if (!loaded) return <Quiet text="Analysing…" />;
  return <Analyses analyses={loaded.analyses} links={links} controls={controls} />;
}
