// Where the work goes, by Func or by loop nest, before and after a step.
import { Quiet } from "../common/Text";
import { at, type Grid, type Report, type Step, type Version, versionsOf } from "./data";
import { NoRun } from "./NoRun";

/** A count with its share of the total, such as `1,024  25%`, gets a bar. */
function Cell({ text }: { text: string }) {
  const [, count, share, percent] = /^(\S+) +([<>]?(\d+)%)$/.exec(text) ?? [];
  if (percent === undefined) return <td>{text}</td>;
  return (
    <td>
      {count} <span class="quiet">({share})</span>
      <div class="bar" style={{ width: `${percent}%` }} />
    </td>
  );
}

function Table({ grid: [heading = [], ...rows] }: { grid: Grid }) {
  return (
    <div class="pans">
      <table class="counters profile">
        <tbody>
          <tr>{heading.map((title) => (title ? <th scope="col">{title}</th> : <td />))}</tr>
          {rows.map(([name, ...cells]) => (
            <tr>
              <th scope="row">{name}</th>
              {cells.map((text) => (
                <Cell text={text} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Tables({ version }: { version: Version }) {
  if (!version.run) return <NoRun version={version} />;
  const { parts, misses } = version.run.profile;
  return (
    <>
      <Table grid={parts} />
      {misses && <Table grid={misses} />}
    </>
  );
}

export function Profile({ report, step }: { report: Report; step: Step }) {
  const versions = versionsOf(report, step);
  const after = at(report.versions, step.after);
  const notes = new Set(versions.flatMap(({ run }) => run?.profile.notes ?? []));
  return (
    <div class="page">
      {after.run?.inputs && (
        <Quiet text={`Run on ${after.run.isMadeUp ? "sample inputs, " : ""}\`${after.run.inputs}\``} />
      )}
      {versions.map((version) => (
        <section>
          {versions.length > 1 && <h3>{version === after ? "After" : "Before"}</h3>}
          <Tables version={version} />
        </section>
      ))}
      {[...notes].map((note) => (
        <Quiet text={note} />
      ))}
    </div>
  );
}
