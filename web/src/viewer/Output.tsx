// What the program printed, before and after a step.
import { Quiet } from "../common/Text";
import { at, type Report, type Step, type Version, versionsOf } from "./data";
import { NoRun } from "./NoRun";

function Printed({ version }: { version: Version }) {
  if (!version.output) return version.run ? <Quiet text="The run prints nothing." /> : <NoRun version={version} />;
  return (
    <pre class="printed pans" tabIndex={0}>
      {version.output}
    </pre>
  );
}

export function Output({ report, step }: { report: Report; step: Step }) {
  const versions = versionsOf(report, step);
  const after = at(report.versions, step.after);
  const isSame = versions.every(({ output }) => output === after.output);
  return (
    <div class="page">
      {after.run?.inputs && <Quiet text={`Run on \`${after.run.inputs}\``} />}
      {isSame ? (
        <Printed version={after} />
      ) : (
        <div class="columns">
          {versions.map((version) => (
            <section>
              <h3>{version === after ? "After" : "Before"}</h3>
              <Printed version={version} />
            </section>
          ))}
        </div>
      )}
    </div>
  );
}
