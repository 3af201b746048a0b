// What the program is run on, as the flags of the command line, and how a dropped file joins them.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import { visit } from "../../common/hooks";
import { useStore } from "../../common/store";
import type { Outcome } from "../../engine/protocol";
import { notice } from "../notice";
import { droppedData, isPicture, takeFiles } from "../work/drops";
import { exampleWork, FIRST_EXAMPLE } from "../work/gallery";
import { bitmapOf, saveInGrey } from "../work/pictures";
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

/** How many pixels smaller than its picture a dump's output is made, so that a stencil stays within the picture. */
const STENCIL_MARGIN = 16;

/** The flags with each file given to an input buffer: the one of its name, or else the next that it could fill. */
async function withFiles(work: Work, files: string[], buffers: Outcome["buffers"]): Promise<string | null> {
  const free = buffers.filter(({ isOut }) => !isOut);
  let words = work.flags.split(/\s+(?=--)/).filter(Boolean);
  function set(flag: string, buffer: string, value: string) {
    words = [...words.filter((word) => !word.startsWith(`${flag} ${buffer}=`)), `${flag} ${buffer}=${value}`];
  }
  for (const file of files) {
    const buffer =
      free.find(({ name }) => file.replace(/(_\d+)?\.\w+$/, "") === name) ??
      free.find(({ rank, holdsPixels }) => !isPicture(file) || (holdsPixels && (rank === 2 || rank === 3)));
    if (!buffer) return null;
    free.splice(free.indexOf(buffer), 1);
    const grey = buffer.rank === 2 && isPicture(file) ? await saveInGrey(file) : null;
    if (grey) notice.value = `\`${buffer.name}\` has two dimensions, so it is given your picture in grey.`;
    set("--in", buffer.name, grey?.name ?? file);

    // A dump does not say how large its output is, and a size that is made up would show a corner of the picture.
    const picture = work.name.endsWith(".stmt") ? (grey ?? (await bitmapOf(file))) : null;
    if (!picture || Math.min(picture.width, picture.height) <= 2 * STENCIL_MARGIN) continue;
    const size = `${picture.width - STENCIL_MARGIN}x${picture.height - STENCIL_MARGIN}`;
    for (const { name, isOut, rank } of buffers) {
      if (isOut && (rank === 2 || rank === 3)) set("--size", name, rank === 2 ? size : `${size}x3`);
    }
  }
  return words.join(" ");
}

/** Gives the work the files that have been dropped, once its buffers are known. */
export function useDroppedData(work: Work, outcome: Outcome | null, setFlags: (flags: string) => void): void {
  const files = useStore(droppedData);
  // A picture takes time to convert, in which the work may be edited or closed.
  const latest = useRef<typeof setFlags | null>(null);
  useLayoutEffect(() => {
    latest.current = setFlags;
    return () => void (latest.current = null);
  });
  useEffect(() => {
    const [first] = droppedData.value;
    if (first === undefined || !outcome) return;
    droppedData.value = [];
    const blur = exampleWork(FIRST_EXAMPLE);
    void withFiles(work, files, outcome.buffers).then((flags) => {
      if (flags !== null) {
        latest.current?.(flags);
      } else if (blur && files.length === 1 && isPicture(first)) {
        notice.value = `\`${work.name}\` takes no picture, so here is yours in the blur.`;
        visit(`${saveWork({ ...blur, flags: `--in input=${first}` })}/all/images`);
      } else {
        notice.value = `Kept \`${files.join("`, `")}\`, but \`${work.name}\` has too few input buffers for that.`;
      }
    });
  });
}
