// How far down a view the reader is. It is kept in the browser's history, so Back and a reload return there.

export interface Bookmark {
  top: number;
  /** In a diff, the row at the top. Rows get their true heights only once they are seen, so `top` is not enough. */
  row: number | null;
}

const PAUSE_MS = 150;
let timer = 0;

export function bookmark(): Bookmark | null {
  return history.state as Bookmark | null;
}

/** To be called as the stage scrolls. */
export function keepBookmark(stage: HTMLElement): void {
  const address = location.hash;
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    if (location.hash !== address || !stage.isConnected) return;
    const { left } = stage.getBoundingClientRect();
    const bar = stage.querySelector(".pinned")?.getBoundingClientRect().bottom ?? 0;
    const row = document.elementFromPoint(left + 8, bar + 8)?.closest<HTMLElement>("[data-row]")?.dataset.row;
    const isPastHeading = stage.scrollTop > (stage.querySelector<HTMLElement>(".heading")?.offsetHeight ?? 0);
    const mark: Bookmark = { top: stage.scrollTop, row: row !== undefined && isPastHeading ? Number(row) : null };
    history.replaceState(mark, "");
  }, PAUSE_MS);
}
