// What stands in for a run that has failed, or has not ended yet.
import { Quiet } from "../common/Text";
import type { Version } from "./data";

export function NoRun({ version }: { version: Version }) {
  return <Quiet text={version.noRun ? `Nothing was measured: ${version.noRun}.` : "Running…"} />;
}
