// The visitor's files: scripts, rules, photographs, and what the REPL has written.
//
// Texts are in localStorage, which has saved a keystroke before a reload can lose it. The others are in IndexedDB.
import { del, entries, set } from "idb-keyval";

import { hasFailedToSave, keysUnder, recall, remember, Store } from "../../common/store";
import { builtInFiles } from "../../engine/examples";
import type { Files } from "../../engine/protocol";

const FOLDER = "file/";
const BLOB_FOLDER = "irlang/file/";

export const ownFiles = new Store<Files>({});

function texts(): Files {
  return Object.fromEntries(keysUnder(FOLDER).map((name) => [name, recall(FOLDER + name, "")]));
}

export async function restoreFiles(): Promise<void> {
  ownFiles.value = texts();
  // Another tab may change them.
  addEventListener(
    "storage",
    ({ key }) => key?.includes(FOLDER) && (ownFiles.value = { ...ownFiles.value, ...texts() }),
  );
  try {
    for (const [key, blob] of await entries<string, Blob>()) {
      if (key.startsWith(BLOB_FOLDER)) ownFiles.value[key.slice(BLOB_FOLDER.length)] = blob;
    }
  } catch {
    hasFailedToSave.value = true;
  }
}

export function saveFile(name: string, contents: string | Blob): void {
  if (typeof contents === "string" && ownFiles.value[name] instanceof Blob) deleteFile(name);
  ownFiles.value = { ...ownFiles.value, [name]: contents };
  remember(FOLDER + name, typeof contents === "string" ? contents : null);
  if (contents instanceof Blob) set(BLOB_FOLDER + name, contents).catch(() => (hasFailedToSave.value = true));
}

export function deleteFile(name: string): void {
  ownFiles.value = Object.fromEntries(Object.entries(ownFiles.value).filter(([other]) => other !== name));
  remember(FOLDER + name, null);
  del(BLOB_FOLDER + name).catch(() => (hasFailedToSave.value = true));
}

/** A name that a flag or a pass can hold without quotes. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").replace(/^[.-]+/, "") || "file";
}

/** The name, with a number if a file already has it. */
export function freshName(name: string): string {
  const isTaken = (other: string) => other in ownFiles.value || other in builtInFiles;
  let fresh = name;
  for (let number = 2; isTaken(fresh); number++) fresh = name.replace(/(\.[^.]*)?$/, `_${number}$1`);
  return fresh;
}

/** Those of the files that are texts, and that this command or list of passes names. */
export function textsNamedIn(command: string, files: Files): Record<string, string> {
  const words = new Set(command.split(/[\s(),='"]+/));
  const named = Object.entries(files).filter(([name]) => words.has(name));
  return Object.fromEntries(named.flatMap(([name, file]) => (typeof file === "string" ? [[name, file]] : [])));
}

export function download(name: string, contents: string | Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  const LONG_ENOUGH_MS = 60_000;
  setTimeout(() => URL.revokeObjectURL(link.href), LONG_ENOUGH_MS);
}
