// What the program is run on, as the flags of the command line, and how a dropped file joins them.
import { useEffect } from "preact/hooks";

import { visit } from "../../common/hooks";
import { useStore } from "../../common/store";
import type { Outcome } from "../../engine/protocol";
import { notice } from "../notice";
import { droppedData, isPicture, takeFiles } from "../work/drops";
import { exampleWork, FIRST_EXAMPLE } from "../work/gallery";
import { saveWork, type Work } from "../work/works";

export function ChooseFiles({ label, then }: { label: string; then?: () => void }) {
  function choose() {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = () => void takeFiles([...(input.files ?? [])]).then(then);
    input.click();
  }
  return <button onClick={choose}>{label}</button>;
}

export function Inputs({ flags, setFlags }: { flags: string; setFlags: (flags: string) => void }) {
  return (
    <>
      <h2>Inputs</h2>
      <div class="field">
        <input
          type="text"
          aria-label="Inputs"
          placeholder="Flags, such as --arg n=3 or --cache"
          autocapitalize="off"
          spellcheck={false}
          value={flags}
          onInput={({ currentTarget }) => setFlags(currentTarget.value)}
        />
        <ChooseFiles label="Photo…" />
      </div>
    </>
  );
}

/** The flags with each file given to an input buffer: the one of its name, or else the next that it could fill. */
function withFiles(flags: string, files: string[], buffers: Outcome["buffers"]): string | null {
  const free = buffers.filter(({ isOut }) => !isOut);
  let words = flags.split(/\s+(?=--)/).filter(Boolean);
  for (const file of files) {
    const buffer =
      free.find(({ name }) => file.replace(/(_\d+)?\.\w+$/, "") === name) ??
      free.find(({ rank, holdsPixels }) => !isPicture(file) || (holdsPixels && (rank === 2 || rank === 3)));
    if (!buffer) return null;
    free.splice(free.indexOf(buffer), 1);
    words = [...words.filter((word) => !word.startsWith(`--in ${buffer.name}=`)), `--in ${buffer.name}=${file}`];
  }
  return words.join(" ");
}

/** Gives the work the files that have been dropped, once its buffers are known. */
export function useDroppedData(work: Work, outcome: Outcome | null, setFlags: (flags: string) => void): void {
  const files = useStore(droppedData);
  useEffect(() => {
    const [first] = droppedData.value;
    if (first === undefined || !outcome) return;
    droppedData.value = [];
    const [flags, blur] = [withFiles(work.flags, files, outcome.buffers), exampleWork(FIRST_EXAMPLE)];
    if (flags !== null) {
      setFlags(flags);
    } else if (blur && files.length === 1 && isPicture(first)) {
      notice.value = `\`${work.name}\` takes no picture, so here is yours in the blur.`;
      visit(`${saveWork({ ...blur, flags: `--in input=${first}` })}/all/images`);
    } else {
      notice.value = `Kept \`${files.join("`, `")}\`, but \`${work.name}\` has too few input buffers for that.`;
    }
  });
}
