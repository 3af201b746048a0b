// The list of steps, with the verdict and the largest saving of each.
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { at, isIdle, type Saving, type Step } from "./data";
import { VERDICT_SIGNS } from "./Heading";
import { OVERVIEW } from "./views";

/** Fewer idle steps in a row than this are not worth folding. */
const SHORTEST_FOLD = 3;

/** The runs of steps that changed nothing. */
export function foldedRuns(stops: Step[]): Step[][] {
  const runs: Step[][] = [[]];
  for (const step of stops) {
    if (step.id !== OVERVIEW && isIdle(step)) at(runs, runs.length - 1).push(step);
    else runs.push([]);
  }
  return runs.filter((run) => run.length >= SHORTEST_FOLD);
}

function detailOf(step: Step): string | null {
  if (step.id === OVERVIEW) return null;
  if (isIdle(step)) return step.tally ?? "no change";
  const weight = (saving: Saving) => (saving.old > 0 ? Math.abs(saving.new - saving.old) / saving.old : 0);
  const largest = step.savings?.toSorted((a, b) => weight(b) - weight(a))[0];
  return largest ? `${largest.name} ${largest.change}` : null;
}

interface StepListProps {
  stops: Step[];
  current: Step;
  goToStep: (id: string) => void;
}

export function StepList({ stops, current, goToStep }: StepListProps) {
  const [opened, setOpened] = useState<string[]>([]);
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [current.id]);

  const runs = foldedRuns(stops);
  function item(step: Step) {
    const run = runs.find((steps) => steps.includes(step));
    const first = run?.[0];
    const isOpen = !run || !first || run.includes(current) || opened.includes(first.id);
    const toggle = () => setOpened(isOpen ? opened.filter((id) => id !== step.id) : [...opened, step.id]);
    const check = step.id === OVERVIEW ? null : step.check;
    return [
      run && step === first && (
        <button class="idle" aria-expanded={isOpen} onClick={toggle}>
          {run.length} changed nothing
        </button>
      ),
      isOpen && (
        <button class="step" aria-current={step === current} onClick={() => goToStep(step.id)}>
          <span class="id">{/^\d/.test(step.id) && step.id}</span>
          <span class="label">{step.label}</span>
          <span class={check?.kind} title={check?.headline}>
            {check && VERDICT_SIGNS[check.kind]}
          </span>
          <small>{detailOf(step)}</small>
        </button>
      ),
    ];
  }
  return (
    <nav class="steps" aria-label="Steps" ref={list}>
      {stops.map(item)}
    </nav>
  );
}
