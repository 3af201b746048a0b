// The main page. Its address is that of a work, and then the step and the view: `#example/blur.hir/2/cfg`.
import { useLayoutEffect } from "preact/hooks";

import { visit } from "../../common/hooks";
import { useOpenWork, usualAddress } from "../work/useOpenWork";
import { Workbench } from "./Workbench";

export function OptimisePage({ address }: { address: string[] }) {
  const [kind = "", name = "", step = "", view = "code"] = address;
  const workAddress = kind === "" ? usualAddress() : `${kind}/${name}`;
  useLayoutEffect(() => {
    if (kind === "") visit(workAddress, "replace");
  }, [kind, workAddress]);

  const [open, change] = useOpenWork(workAddress);
  if (open === null) return null;
  if (typeof open === "string") {
    return (
      <main class="sheet">
        <h2>This link cannot be opened</h2>
        <p role="alert">{open}</p>
        <p>
          <button class="primary" onClick={() => visit(usualAddress())}>
            Go to the playground
          </button>
        </p>
      </main>
    );
  }
  return <Workbench key={open.key} open={open} change={change} place={{ step, view }} />;
}
