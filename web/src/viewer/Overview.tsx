// The whole pipeline at a glance: the counters after each step, live bytes, and the pictures.
import { Quiet } from "../common/Text";
import { grouped } from "../common/words";
import { at, isIdle, type Report, type Run, type Step } from "./data";
import { trendOf } from "./Heading";
import { hasImages, Images } from "./Images";
import { MemoryChart, usesMemory } from "./MemoryChart";
import { NoRun } from "./NoRun";

interface OverviewProps {
  report: Report;
  goToStep: (id: string) => void;
}

/** Only block form runs `instructions`, so a zero there is no count. */
function countOf(run: Run, name: string): number | null {
  const value = run.counters.find((counter) => counter[0] === name)?.[1] ?? 0;
  return name === "instructions" && value === 0 ? null : value;
}

interface Column {
  name: string;
  most: number;
  hasMoved: boolean;
  isAlwaysCounted: boolean;
}

function columnsOf(runs: Run[]): Column[] {
  const columns = at(runs, 0).counters.map(([name]) => {
    const values = runs.flatMap((run) => countOf(run, name) ?? []);
    const most = Math.max(0, ...values);
    return { name, most, hasMoved: Math.min(...values) < most, isAlwaysCounted: values.length === runs.length };
  });
  return columns.filter(({ most }) => most > 0);
}

function Bar({ step, run, column }: { step: Step; run: Run; column: Column }) {
  const value = countOf(run, column.name);
  if (value === null) return <td class="quiet">structured</td>;
  const saving = step.savings?.find(({ name }) => name === column.name);
  return (
    <td class={saving && trendOf(saving)}>
      {grouped(value)} <b>{saving?.change}</b>
      <div class="bar" style={{ width: `${(100 * value) / column.most}%` }} />
    </td>
  );
}

/** A row for each step that changed the program, and a column for each counter that moved. */
function Counters({ report, goToStep }: OverviewProps) {
  const steps = report.steps.filter((step) => !isIdle(step));
  const runs = steps.flatMap((step) => at(report.versions, step.after).run ?? []);
  if (runs.length === 0) return <NoRun version={at(report.versions, report.whole.before)} />;
  const columns = columnsOf(runs);
  const shown = columns.some(({ hasMoved }) => hasMoved) ? columns.filter(({ hasMoved }) => hasMoved) : columns;
  const steady = columns.filter((column) => column.isAlwaysCounted && !shown.includes(column));
  function row(step: Step) {
    const version = at(report.versions, step.after);
    const { run } = version;
    return (
      <tr>
        <th>
          <button class="link" onClick={() => goToStep(step.id)}>
            {step.id} {step.label}
          </button>
          {step.check?.kind === "different" && <span class="different"> ✗</span>}
        </th>
        {run ? (
          shown.map((column) => <Bar step={step} run={run} column={column} />)
        ) : (
          <td colSpan={shown.length}>
            <NoRun version={version} />
          </td>
        )}
      </tr>
    );
  }
  return (
    <>
      <div class="pans">
        <table class="counters">
          <tbody>
            <tr>
              <td />
              {shown.map(({ name }) => (
                <th>{name}</th>
              ))}
            </tr>
            {steps.map(row)}
          </tbody>
        </table>
      </div>
      {steady.length > 0 && (
        <Quiet
          text={`The same throughout: ${steady.map(({ name, most }) => `${name} ${grouped(most)}`).join(" · ")}`}
        />
      )}
    </>
  );
}

export function Overview({ report, goToStep }: OverviewProps) {
  const { whole } = report;
  const { run } = at(report.versions, whole.after);
  return (
    <div class="overview">
      <h3>Counters after each step</h3>
      <div class="page">
        {run?.inputs && <Quiet text={`Run on ${run.isMadeUp ? "sample inputs, " : ""}\`${run.inputs}\``} />}
        <Counters report={report} goToStep={goToStep} />
      </div>
      {usesMemory(report, whole) && [<h3>Live bytes over time</h3>, <MemoryChart report={report} step={whole} />]}
      {hasImages(report, whole) && [<h3>Images</h3>, <Images report={report} step={whole} />]}
    </div>
  );
}
