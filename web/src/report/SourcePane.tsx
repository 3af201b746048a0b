// The source under a report's viewer. It lights up what is pointed at, and a click or the arrow keys pick a line.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { useKeys } from "../common/hooks";
import { PAGE_LINES, pageOf, Pager } from "../common/Pager";
import { Code } from "../common/Text";
import { classes } from "../common/words";
import type { Span } from "../viewer/data";
import type { SourceLine, SourceLines } from "../viewer/SourceLines";

/** A longer source is coloured only where it is lit or picked. */
const MOST_COLOURED_LINES = 1_000;
/** In a window with fewer lines of room than this, the pane starts closed. */
const ROOMY_LINES = 40;

interface LineProps {
  line: SourceLine;
  position: number;
  showsFile: boolean;
  isPlain: boolean;
  isChosen: boolean;
  litFrom: number;
  litTo: number;
}

function Line({ line, position, showsFile, isPlain, isChosen, litFrom, litTo }: LineProps) {
  return useMemo(
    () => (
      <div
        id={`line-${position}`}
        class={classes("line", litFrom < litTo && "lit")}
        role="option"
        aria-selected={isChosen}
      >
        <span class="gutter">{line.number}</span>
        <Code text={line.text} marks={litFrom < litTo ? [[litFrom, litTo]] : []} isPlain={isPlain} />
        {showsFile && line.number === 1 && <span class="file">{line.file}</span>}
      </div>
    ),
    [line, position, showsFile, isPlain, isChosen, litFrom, litTo],
  );
}

interface SourcePaneProps {
  source: SourceLines;
  pointed: Span[];
  chosen: number | null;
  choose: (line: number | null) => void;
}

export function SourcePane({ source, pointed, chosen, choose }: SourcePaneProps) {
  const typeSize = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const [isOpen, setOpen] = useState(Math.min(innerHeight, innerWidth) > ROOMY_LINES * typeSize);
  useKeys({ s: () => setOpen(!isOpen) });

  const parts = useMemo(() => source.partsOf(pointed), [source, pointed]);
  const firstLit = parts.keys().next().value ?? null;
  const [page, setPage] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  function show(line: number | null) {
    if (line === null) return;
    setPage(pageOf(line));
    requestAnimationFrame(() => {
      const [pane, element] = [list.current, document.getElementById(`line-${line}`)];
      if (!pane || !element) return;
      const above = element.offsetTop - pane.scrollTop;
      if (above < 0 || above + element.offsetHeight > pane.clientHeight)
        pane.scrollBy(0, above - pane.clientHeight / 3);
      const left = element.querySelector("mark")?.offsetLeft ?? 0;
      pane.scrollLeft = left > pane.clientWidth * 0.8 ? left - pane.clientWidth / 2 : 0;
    });
  }
  useLayoutEffect(() => show(firstLit), [firstLit, pointed]);
  useLayoutEffect(() => show(chosen), [chosen, isOpen]);

  function onKeyDown(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Escape") choose(null);
    if (by === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(source.all.length - 1, (chosen ?? -1) + by)));
  }
  function onClick({ target }: MouseEvent) {
    const id = target instanceof Element ? target.closest(".line")?.id : undefined;
    if (id) choose(Number(id.slice("line-".length)));
  }
  function draw(line: SourceLine, offset: number) {
    const position = page * PAGE_LINES + offset;
    const [[litFrom, litTo], isChosen] = [parts.get(position) ?? [0, 0], position === chosen];
    const isPlain = source.all.length > MOST_COLOURED_LINES && !isChosen && litFrom === litTo;
    return <Line showsFile={source.hasSeveralFiles} {...{ line, position, isPlain, isChosen, litFrom, litTo }} />;
  }
  const place = firstLit ?? chosen;
  return (
    <details class="source" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary title="Show or hide (s)">
        Source{" "}
        <span class="quiet">{place === null ? "click a line to see what became of it" : source.nameOf(place)}</span>
      </summary>
      <Pager page={page} lines={source.all.length} turnTo={setPage} />
      <div
        class="lines"
        ref={list}
        role="listbox"
        tabIndex={0}
        aria-label="Source lines"
        aria-activedescendant={chosen === null ? undefined : `line-${chosen}`}
        onKeyDown={onKeyDown}
        onClick={onClick}
      >
        {source.all.slice(page * PAGE_LINES, (page + 1) * PAGE_LINES).map(draw)}
      </div>
    </details>
  );
}
