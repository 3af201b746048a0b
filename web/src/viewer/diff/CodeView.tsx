// A step's diff, and the ways to a row of it: from a source line, by searching, and from a bookmark.
import type { ComponentChild } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { PAGE_LINES, pageOf, Pager } from "../../common/Pager";
import { Quiet } from "../../common/Text";
import { count } from "../../common/words";
import { bookmark } from "../bookmark";
import type { Report, Step } from "../data";
import { type Links, litBy } from "../links";
import type { SourceLines } from "../SourceLines";
import { Diff } from "./Diff";
import { Remarks } from "./Remarks";
import { matters, type Row, rowsFor, rowsOf, rowsWith } from "./rows";
import { Search } from "./Search";

/** Rows near the one that is wanted get their true heights as they appear, which moves it. So it is sought again. */
const FRAMES_TO_SETTLE = 4;

interface Target {
  row: number;
  /** A bookmark is put at the top. Any other row is put in the middle, unless it is in sight already. */
  isBookmark?: boolean;
}

/** Returns the way to give up. */
function reveal(within: HTMLElement, { row, isBookmark }: Target): (() => void) | undefined {
  const [element, stage] = [within.querySelector<HTMLElement>(`[data-row="${row}"]`), within.closest(".stage")];
  if (!element || !stage) return;
  element.closest("details:not([open])")?.querySelector("summary")?.click();
  let [frame, framesLeft] = [0, FRAMES_TO_SETTLE];
  const seek = () => {
    const { top, height } = element.getBoundingClientRect();
    const bar = within.querySelector(".pinned")?.getBoundingClientRect().height ?? 0;
    const [first, last] = [stage.getBoundingClientRect().top + bar, stage.getBoundingClientRect().bottom];
    if (isBookmark) stage.scrollBy(0, top - first);
    else if (top < first || top + Math.min(height, (last - first) / 3) > last)
      stage.scrollBy(0, top - first - (last - first) / 4);
    if (--framesLeft > 0) frame = requestAnimationFrame(seek);
  };
  frame = requestAnimationFrame(seek);
  return () => cancelAnimationFrame(frame);
}

interface CodeViewProps {
  report: Report;
  source: SourceLines;
  step: Step;
  links: Links;
  query: string;
  setQuery: (query: string) => void;
  trail: ComponentChild;
}

export function CodeView({ report, source, step, links, query, setQuery, trail }: CodeViewProps) {
  const rows = useMemo(() => rowsOf(report, step), [report, step]);
  const chosenRows = useMemo(() => (links.chosen ? rowsFor(rows, links.chosen) : []), [rows, links.chosen]);
  const chosenRow = chosenRows[0]?.position ?? null;

  const [target, setTarget] = useState((): Target | null => {
    const mark = bookmark();
    if (mark) return mark.row === null ? null : { row: mark.row, isBookmark: true };
    // Folding brings the first change near the top of its page, so the heading need not scroll away.
    const first = chosenRow ?? rows.find((row) => matters(row) && rows.length > PAGE_LINES)?.position;
    return first === undefined ? null : { row: first };
  });
  const [rowThatWasChosen, setRowThatWasChosen] = useState(chosenRow);
  if (chosenRow !== rowThatWasChosen) {
    setRowThatWasChosen(chosenRow);
    if (chosenRow !== null) setTarget({ row: chosenRow });
  }
  const whole = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (target && whole.current ? reveal(whole.current, target) : undefined), [target]);

  // A pass may scatter one line's code, as when it hoists a part.
  const shownPart = chosenRows.findIndex(({ position }) => position === target?.row);
  const nextPart = chosenRows[(shownPart + 1) % chosenRows.length];

  const matches = useMemo(() => rowsWith(rows, query), [rows, query]);
  const [match, setMatch] = useState(0);
  function goToMatch(among: Row[], position: number) {
    const row = among[position];
    setMatch(position);
    if (row) setTarget({ row: row.position });
  }
  function search(text: string) {
    setQuery(text);
    goToMatch(rowsWith(rows, text), 0);
  }
  const move = (by: number) => goToMatch(matches, (match + by + matches.length) % Math.max(1, matches.length));
  const found = matches[match];

  const page = pageOf(Math.min(target?.row ?? 0, Math.max(0, rows.length - 1)));
  const shown = useMemo(() => rows.slice(page * PAGE_LINES, (page + 1) * PAGE_LINES), [rows, page]);
  const pager = <Pager page={page} lines={rows.length} turnTo={(number) => setTarget({ row: number * PAGE_LINES })} />;
  return (
    <div ref={whole}>
      <div class="toolbar pinned">
        {trail || <span class="trail quiet">Pick a source line to follow it.</span>}
        {nextPart && chosenRows.length > 1 && (
          <button aria-label="Next row of this line" onClick={() => setTarget({ row: nextPart.position })}>
            row {Math.max(0, shownPart) + 1} of {chosenRows.length} ↓
          </button>
        )}
        <Search query={query} search={search} match={match} matches={matches.length} move={move} />
      </div>
      {pager}
      <Remarks remarks={step.remarks.filter(({ row }) => row === null)} source={source} point={links.point} />
      <Diff
        rows={shown}
        source={source}
        point={links.point}
        lit={litBy(links)}
        found={found && { row: found.position, query }}
      />
      {pager}
      {step.remarksLeftOut > 0 && (
        <Quiet text={`${count(step.remarksLeftOut, "more remark")} did not fit in this page.`} />
      )}
    </div>
  );
}
