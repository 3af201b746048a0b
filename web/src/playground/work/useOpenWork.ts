// The work that an address names: `work/ID`, `example/NAME` or `share/DATA`.
//
// An example or a link is only looked at. The first edit saves it as a new work, and the address becomes that work's.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";

import { visit } from "../../common/hooks";
import { Store, watchOtherTabs } from "../../common/store";
import { exampleWork, FIRST_EXAMPLE } from "./gallery";
import { CUT_SHORT, workIn } from "./share";
import { newId, savedWork, savedWorks, saveWork, type Work } from "./works";

export interface OpenWork {
  address: string;
  /** The same through edits, so that the editor keeps its cursor and what it can undo. */
  key: string;
  work: Work;
}

/** What the editor last held, which the REPL can load. */
export const lastOpened = new Store<Work | null>(null);

export function usualAddress(): string {
  const newest = savedWorks()[0];
  return newest ? `work/${newest.id}` : `example/${FIRST_EXAMPLE}`;
}

/** The work, or why there is none. */
export async function workAt(address: string): Promise<Work | string> {
  const [kind, name = ""] = address.split("/");
  if (kind === "share") return (await workIn(name)) ?? CUT_SHORT;
  if (kind === "example") return exampleWork(name) ?? "There is no such example. The link may be cut short.";
  if (kind !== "work") return CUT_SHORT;
  const elsewhere = "This address names work that is not in this browser. To pass work on, use its Share button.";
  return savedWork(name)?.work ?? elsewhere;
}

/** Gives the work or the reason that it cannot be opened, and the way to change it. */
export function useOpenWork(address: string): [OpenWork | string | null, (changes: Partial<Work>) => void] {
  const [open, setOpen] = useState<OpenWork | null>(null);
  const [problem, setProblem] = useState<{ address: string; text: string } | null>(null);
  const isOpen = open?.address === address;

  useLayoutEffect(() => {
    if (isOpen) return;
    const control = new AbortController();
    void workAt(address).then((work) => {
      if (control.signal.aborted) return;
      if (typeof work === "string") setProblem({ address, text: work });
      else setOpen({ address, key: newId(), work });
    });
    return () => control.abort();
  }, [address, isOpen]);

  // If two tabs have one work open, each follows the other's edits, and so neither writes over them.
  useEffect(() => {
    if (!open) return;
    lastOpened.value = open.work;
    return watchOtherTabs(open.address, () => {
      const saved = savedWork(open.address.slice("work/".length));
      if (saved) setOpen({ ...open, work: saved.work });
    });
  }, [open]);

  function change(changes: Partial<Work>) {
    if (!open) return;
    const work = { ...open.work, ...changes };
    const [kind, id] = open.address.split("/");
    const saved = saveWork(work, kind === "work" ? id : undefined);
    setOpen({ ...open, address: saved, work });
    visit([saved, ...location.hash.split("/").slice(2)].join("/"), "replace");
  }
  return [problem?.address === address ? problem.text : isOpen ? open : null, change];
}
