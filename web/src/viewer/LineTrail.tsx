// For the source line that the reader has picked: the steps that changed it, or said why they did not.
import { useMemo } from "preact/hooks";

import { at, type Entry, overlaps, type Report, type Span, type Step } from "./data";
import type { SourceLines } from "./SourceLines";

function comesFrom(line: Span, entry: Entry | undefined): boolean {
  return entry !== undefined && overlaps([entry[2], entry[3]], [line]);
}

function changes(report: Report, step: Step, line: Span): boolean {
  const [before, after] = [at(report.versions, step.before).entries, at(report.versions, step.after).entries];
  return step.rows.some(
    (row) => Array.isArray(row) && (comesFrom(line, before[row[0] ?? -1]) || comesFrom(line, after[row[1] ?? -1])),
  );
}

function mentions(step: Step, line: Span): boolean {
  return step.remarks.some(({ labels }) => labels.some(([start, end]) => overlaps([start, end], [line])));
}

interface LineTrailProps {
  report: Report;
  source: SourceLines;
  line: number;
  step: Step;
  goToStep: (id: string) => void;
}

export function LineTrail({ report, source, line, step, goToStep }: LineTrailProps) {
  const { changed, mentioned, hasCode } = useMemo(() => {
    const span = source.spanOf(line);
    const changed = report.steps.filter((each) => each.isRewrite && changes(report, each, span));
    return {
      changed,
      mentioned: report.steps.filter((each) => !changed.includes(each) && mentions(each, span)),
      hasCode: report.versions.some(({ entries }) => entries.some((entry) => comesFrom(span, entry))),
    };
  }, [report, source, line]);
  const link = (each: Step) => (
    <button class="chip" aria-current={each === step} onClick={() => goToStep(each.id)}>
      {each.id} {each.label}
    </button>
  );
  return (
    <span class="trail">
      <b>{source.nameOf(line)}</b>
      {changed.length > 0 ? ["is changed by", changed.map(link)] : hasCode ? "is never changed" : "makes no statement"}
      {mentioned.length > 0 && ["and has remarks in", mentioned.map(link)]}
    </span>
  );
}
