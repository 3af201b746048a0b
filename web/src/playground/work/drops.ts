// Files that are dropped on the page, or chosen in a dialog.
import { useEffect } from "preact/hooks";

import { visit } from "../../common/hooks";
import { Store } from "../../common/store";
import { notice } from "../notice";
import { freshName, plainName, saveFile } from "./files";
import { saveWork } from "./works";

const PICTURE = /\.(png|jpe?g|p[gpnab]m)$/i;
const DATA = /\.(npy|csv)$/i;
const PROGRAM = /\.(hir|stmt|json|txt)$/i;
/** What to say of each other kind of text. */
const ADVICE: Record<string, ((name: string) => string) | undefined> = {
  rules: (name) => `Add \`rules(${name})\` to a pipeline to apply it.`,
  lesson: (name) => `In the REPL, \`:learn ${name}\` opens it.`,
};

/** Pictures and arrays that are waiting for the open program to take them as inputs. */
export const droppedData = new Store<string[]>([]);

export function isPicture(name: string): boolean {
  return PICTURE.test(name);
}

/** The text as the command line reads it, whatever its byte-order mark and line ends. */
async function textOf(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
}

/** Gives the name under which a picture or an array was saved. */
async function take(file: File): Promise<string[]> {
  const name = plainName(file.name);
  const [fresh, advice] = [freshName(name), ADVICE[name.slice(name.lastIndexOf(".") + 1)]];
  if (PROGRAM.test(name)) {
    visit(saveWork({ name, text: await textOf(file), passes: ["opt"], flags: "" }));
  } else if (PICTURE.test(name) || DATA.test(name)) {
    saveFile(fresh, new Blob([/\.csv$/i.test(name) ? await textOf(file) : await file.arrayBuffer()]));
    return [fresh];
  } else if (name.endsWith(".py")) {
    saveFile(fresh, await textOf(file));
    visit(`pass/${encodeURIComponent(fresh)}`);
  } else if (advice) {
    saveFile(fresh, await textOf(file));
    notice.value = `Kept \`${fresh}\`. ${advice(fresh)}`;
  } else {
    notice.value = `\`${name}\` is not a kind of file that irlang reads. It takes .hir, .stmt, .png, .jpg, .npy, .csv, .py, .rules and .lesson.`;
  }
  return [];
}

export async function takeFiles(files: File[]): Promise<void> {
  const data: string[] = [];
  notice.value = "";
  for (const file of files) {
    try {
      data.push(...(await take(file)));
    } catch {
      notice.value = `\`${plainName(file.name)}\` could not be read. A program must be text in UTF-8.`;
    }
  }
  if (data.length === 0) return;
  if (/^#(repl|learn)/.test(location.hash)) {
    notice.value = `Kept \`${data.join("`, `")}\`. \`:in NAME=${data[0]}\` gives it to a buffer.`;
    return;
  }
  droppedData.value = data;
  if (location.hash.startsWith("#pass")) visit("");
}

/** Takes the files that are dropped anywhere on the page, before an editor can paste their bytes. */
export function useDrops(setDragging: (isDragging: boolean) => void): void {
  useEffect(() => {
    function handle(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setDragging(event.type === "dragover");
      if (event.type === "drop") void takeFiles([...event.dataTransfer.files]);
    }
    const control = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, handle, { capture: true, signal: control.signal });
    }
    return () => control.abort();
  }, [setDragging]);
}
