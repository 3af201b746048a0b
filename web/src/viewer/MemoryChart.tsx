// Live bytes over time, before and after a step.
import { Quiet } from "../common/Text";
import { count, short } from "../common/words";
import { type Report, type Run, type Step, versionsOf } from "./data";
import { NoRun } from "./NoRun";

/** The curves are drawn in a square of this side, which is then stretched. The labels are HTML, and keep their size. */
const SIDE = 1000;
const HEADROOM = 1.08;

/** Round whole numbers from 0 to `most`. */
function ticks(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 4)));
  const gap = [1, 2, 5].map((factor) => factor * power).find((each) => most / each <= 5) ?? 10 * power;
  return Array.from({ length: Math.floor(most / gap) + 1 }, (_, position) => position * gap);
}

function peakOf(run: Run): number {
  return Math.max(0, ...run.memory.map(([, peak]) => peak));
}

export function usesMemory(report: Report, step: Step): boolean {
  return versionsOf(report, step).some(({ run }) => run?.memory.length);
}

function Chart({ runs }: { runs: Run[] }) {
  const steps = Math.max(1, ...runs.map((run) => run.steps));
  const bytes = Math.max(1, ...runs.map(peakOf)) * HEADROOM;
  const x = (step: number) => (SIDE * step) / steps;
  const y = (live: number) => SIDE - (SIDE * live) / bytes;
  const kind = (side: number) => (side < runs.length - 1 ? "before" : "after");
  function curve(run: Run, side: number) {
    const changes = run.memory.map(([step, peak, afterwards]) => `H${x(step)}V${y(peak)}V${y(afterwards)}`);
    return <path class={kind(side)} d={`M0 ${SIDE}${changes.join("")}H${x(run.steps || 1)}V${SIDE}`} />;
  }
  return (
    <figure class="memory">
      <figcaption>
        {runs.map((run, side) => (
          <span class={`key ${kind(side)}`}>
            {runs.length > 1 && `${kind(side)}: `}at most {count(peakOf(run), "byte")}
          </span>
        ))}
      </figcaption>
      <div class="plot">
        <svg viewBox={`0 0 ${SIDE} ${SIDE}`} preserveAspectRatio="none" role="img" aria-label="Live bytes over time">
          {ticks(bytes).map((tick) => (
            <path class="grid" d={`M0 ${y(tick)}H${SIDE}`} />
          ))}
          {runs.map(curve)}
        </svg>
        {ticks(bytes).map((tick) => (
          <span class="y" style={{ bottom: `${(100 * tick) / bytes}%` }}>
            {short(tick)}
          </span>
        ))}
        {ticks(steps).map((tick) => (
          <span class="x" style={{ left: `${(100 * tick) / steps}%` }}>
            {short(tick)}
          </span>
        ))}
      </div>
      <p class="quiet">live bytes over time, in loop iterations and calls</p>
    </figure>
  );
}

export function MemoryChart({ report, step }: { report: Report; step: Step }) {
  const versions = versionsOf(report, step);
  const missing = versions.find(({ run }) => !run);
  function content() {
    if (missing) return <NoRun version={missing} />;
    if (!usesMemory(report, step)) return <Quiet text="This run allocates no buffers." />;
    return <Chart runs={versions.flatMap(({ run }) => run ?? [])} />;
  }
  return <div class="page">{content()}</div>;
}
