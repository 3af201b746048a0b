// A work is a program with its pipeline and inputs. Each of the visitor's has a key of its own, so none replaces another.
import { keysUnder, recall, remember } from "../../common/store";
import type { Job } from "../../engine/protocol";

export interface Work extends Job {
  /** The scripts and rules that came in a link. They stay with this work, apart from the visitor's own files. */
  files?: Record<string, string>;
}

export interface SavedWork {
  id: string;
  work: Work;
  savedAt: number;
}

const FOLDER = "work/";

export function savedWork(id: string): SavedWork | null {
  return recall<SavedWork | null>(FOLDER + id, null);
}

/** The newest first. */
export function savedWorks(): SavedWork[] {
  return keysUnder(FOLDER)
    .flatMap((id) => savedWork(id) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

export function newId(): string {
  return Math.random().toString(36).slice(2, 10);
}

/** Gives the work's address. */
export function saveWork(work: Work, id = newId()): string {
  const saved: SavedWork = { id, work, savedAt: Date.now() };
  remember(FOLDER + id, saved);
  return FOLDER + id;
}

/** For a work that the page has made. Asking for the same one twice does not fill the list with copies. */
export function saveUnlessKept(work: Work): string {
  const same = savedWorks().find((saved) => JSON.stringify(saved.work) === JSON.stringify(work));
  return saveWork(work, same?.id);
}

export function deleteWork(id: string): void {
  remember(FOLDER + id, null);
}

export function isPython(passes: string): boolean {
  return /\bexec(-text)?\s*\(/.test(passes);
}

export function usesPython({ passes }: Job): boolean {
  return passes.some(isPython);
}

/** Cuts a list of passes at the commas that are outside parentheses. */
export function splitPasses(list: string): string[] {
  const passes: string[] = [];
  let [pass, depth] = ["", 0];
  for (const character of list) {
    if (character === "(") depth++;
    if (character === ")") depth--;
    if (character === "," && depth === 0) {
      passes.push(pass);
      pass = "";
    } else {
      pass += character;
    }
  }
  return [...passes, pass].map((each) => each.trim()).filter(Boolean);
}
