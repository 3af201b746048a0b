// The gallery of examples, and the visitor's own works and files.
import { useState } from "preact/hooks";

import { visit } from "../../common/hooks";
import { useStore } from "../../common/store";
import { Prose } from "../../common/Text";
import { Dialog } from "../Dialog";
import { deleteFile, download, ownFiles } from "../work/files";
import { EXAMPLE_NAMES, summaryOf } from "../work/gallery";
import { deleteWork, type SavedWork, savedWorks, saveWork, type Work } from "../work/works";
import { ChooseFiles } from "./Inputs";

const NEW_WORK: Work = {
  name: "program.hir",
  text: "func main(x: int32 = 3) {\n  print((x*x + 1)*(x*x + 2))\n}\n",
  passes: ["cse"],
  flags: "",
};

function DeleteButton({ name, remove }: { name: string; remove: () => void }) {
  return (
    <button aria-label={`Delete ${name}`} onClick={() => confirm(`Delete ${name} for good?`) && remove()}>
      Delete
    </button>
  );
}

export function OpenDialog({ close }: { close: () => void }) {
  const [works, setWorks] = useState(savedWorks);
  const files = Object.entries(useStore(ownFiles));
  function open(address: string) {
    close();
    visit(address);
  }
  function forget(id: string) {
    deleteWork(id);
    setWorks(savedWorks());
  }
  const workRow = ({ id, work, savedAt }: SavedWork) => (
    <li>
      <button class="link" onClick={() => open(`work/${id}`)}>
        {work.name}
      </button>
      <span class="quiet">
        {new Date(savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })} ·{" "}
        {work.passes.join(", ")}
      </span>
      <DeleteButton name={work.name} remove={() => forget(id)} />
    </li>
  );
  const fileRow = ([name, contents]: [string, string | Blob]) => (
    <li>
      <span>{name}</span>
      <span />
      <button aria-label={`Download ${name}`} onClick={() => download(name, contents)}>
        Download
      </button>
      <DeleteButton name={name} remove={() => deleteFile(name)} />
    </li>
  );
  return (
    <Dialog title="Open" close={close}>
      <p class="actions">
        <button onClick={() => open(saveWork(NEW_WORK))}>New program</button>
        <ChooseFiles label="Choose a file…" then={close} />
        <span class="quiet">or drop a .hir, a Halide .stmt or a photograph on the page</span>
      </p>
      {works.length > 0 && [<h3>Your work</h3>, <ul class="rows">{works.map(workRow)}</ul>]}
      <h3>Examples</h3>
      <div class="cards">
        {EXAMPLE_NAMES.map((name) => (
          <button onClick={() => open(`example/${name}`)}>
            <b>{name}</b>
            <span class="quiet">
              <Prose text={summaryOf(name)} />
            </span>
          </button>
        ))}
      </div>
      {files.length > 0 && [<h3>Your files</h3>, <ul class="rows">{files.map(fileRow)}</ul>]}
    </Dialog>
  );
}
