// A listing is drawn whole, so that the browser's own search finds every line. Only a huge one is cut into pages.
import { grouped } from "./words";

export const PAGE_LINES = 10_000;

export function pageOf(line: number): number {
  return Math.floor(line / PAGE_LINES);
}

interface PagerProps {
  page: number;
  lines: number;
  turnTo: (page: number) => void;
}

export function Pager({ page, lines, turnTo }: PagerProps) {
  if (lines <= PAGE_LINES) return null;
  const end = Math.min(lines, (page + 1) * PAGE_LINES);
  return (
    <p class="toolbar">
      <button disabled={page === 0} onClick={() => turnTo(page - 1)}>
        Earlier
      </button>
      Lines {grouped(page * PAGE_LINES + 1)} to {grouped(end)} of {grouped(lines)}
      <button disabled={end === lines} onClick={() => turnTo(page + 1)}>
        Later
      </button>
    </p>
  );
}
