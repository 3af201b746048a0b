// What stands above every view of a step: its name, its verdict and what it saved.
import { Prose } from "../common/Text";
import { count, grouped } from "../common/words";
import { at, isIdle, type Report, type Saving, type Step } from "./data";
import { OVERVIEW } from "./views";

export const VERDICT_SIGNS = { tested: "✓", different: "✗", unknown: "?" };

export function trendOf(saving: Saving): string {
  return saving.new < saving.old ? "less" : "more";
}

function Chip({ text, kind = "" }: { text: string; kind?: string }) {
  return (
    <span class={`chip ${kind}`}>
      <Prose text={text} />
    </span>
  );
}

function SavingChip({ saving }: { saving: Saving }) {
  return (
    <span class={`chip ${trendOf(saving)}`}>
      {saving.name} {grouped(saving.old)} → {grouped(saving.new)} <b>{saving.change}</b>
    </span>
  );
}

function summaryOf(report: Report): string {
  const passes = report.steps.filter((step) => step.isRewrite);
  const busy = passes.filter((step) => !isIdle(step));
  return `${grouped(busy.length)} of ${count(passes.length, "step")} changed the program.`;
}

interface HeadingProps {
  report: Report;
  step: Step;
  goToStep: (id: string) => void;
}

export function Heading({ report, step, goToStep }: HeadingProps) {
  const { run, noRun } = at(report.versions, step.after);
  const summary = step.id === OVERVIEW ? summaryOf(report) : step.summary;
  // One wrong step is news even if a later one hides its effect.
  const isOfAll = step.id === OVERVIEW || step === report.whole;
  const culprits = isOfAll ? report.steps.filter((each) => each.check?.kind === "different") : [];
  const { check, savings, tally } = step;
  const details = (culprits[0] ?? step).check;
  return (
    <header class="heading">
      <div class="title" aria-live="polite">
        <h2>{step.label}</h2>
        {summary && (
          <p>
            <Prose text={summary} />
          </p>
        )}
      </div>
      <div class="chips">
        {culprits.map(({ id, label }) => (
          <button class="chip different" onClick={() => goToStep(id)}>
            ✗ the behaviour changes at step {id}, {label}
          </button>
        ))}
        {check && culprits.length === 0 && (
          <Chip kind={check.kind} text={`${VERDICT_SIGNS[check.kind]} ${check.headline}`} />
        )}
        {isIdle(step) && <Chip text="no change" />}
        {!isIdle(step) && savings?.length === 0 && <Chip text="same counters" />}
        {savings?.map((saving) => (
          <SavingChip saving={saving} />
        ))}
        {!run && (noRun ? <Chip text={`no counters: ${noRun}`} /> : <Chip kind="pending" text="running…" />)}
        {run?.isMadeUp && !isIdle(step) && <Chip text="on sample inputs" />}
        {run?.thinned && !isIdle(step) && <Chip text={`on ${run.thinned}`} />}
        {tally && <Chip text={`remarks: ${tally}`} />}
      </div>
      {details?.details && (
        <pre class={`details pans ${details.kind}`} tabIndex={0}>
          {details.details}
        </pre>
      )}
    </header>
  );
}
