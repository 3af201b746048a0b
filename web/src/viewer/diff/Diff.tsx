// The code before and after a step. It is side by side where there is room, and else one above the other.
import type { ComponentChild } from "preact";
import { useMemo, useState } from "preact/hooks";

import { Code } from "../../common/Text";
import { classes, count, short } from "../../common/words";
import { overlaps, type Span } from "../data";
import { NOTHING } from "../links";
import type { SourceLines } from "../SourceLines";
import { Remarks } from "./Remarks";
import { folded, occurrences, type Row } from "./rows";

/** Characters that can be coloured without a wait. Past the first, folded rows are plain until they are opened. */
const QUICK_TO_COLOUR = 30_000;
const MOST_COLOURED = 1_000_000;

/** What all the rows of a diff share. */
interface Setting {
  source: SourceLines;
  point: (spans: Span[]) => void;
  /** 0 for before and 1 for after. A step that changes nothing has only the second. */
  sides: (0 | 1)[];
  /** The most times that any statement ran. */
  hottest: number;
}

interface RowProps {
  row: Row;
  setting: Setting;
  isPlain: boolean;
  isOldLit: boolean;
  isNewLit: boolean;
  /** What is being searched for, if this row is the present match. */
  query: string;
}

/** A diff may have thousands of rows, so each is drawn again only if it has changed. */
function DiffRow({ row, setting, isPlain, isOldLit, isNewLit, query }: RowProps) {
  return useMemo(() => {
    const { source, point, sides, hottest } = setting;
    function side(number: 0 | 1) {
      const cell = row.cells[number];
      if (!cell) return <div class="cell absent" />;
      const [change, sign, isLit] = number === 0 ? ["removed", "−", isOldLit] : ["added", "+", isNewLit];
      const { text, indent, origin, runs, marks } = cell;
      return (
        <div
          class={classes("cell", row.isChanged ? change : number === 0 && "same", isLit && "lit")}
          style={{ "--indent": indent, "--share": `${(100 * (runs ?? 0)) / hottest}%` }}
          onMouseEnter={() => point([origin])}
        >
          <span class="runs" title={runs === null ? undefined : `ran ${count(runs, "time")}`}>
            {runs !== null && short(runs)}
          </span>
          <span class="sign">{row.isChanged && sign}</span>
          <Code text={text} marks={query ? occurrences(text, query) : marks} isPlain={isPlain} />
        </div>
      );
    }
    return (
      <div class={classes("row", query && "found")} data-row={row.position}>
        <div class="sides">{sides.map(side)}</div>
        <Remarks remarks={row.remarks} source={source} point={point} />
      </div>
    );
  }, [row, setting, isPlain, isOldLit, isNewLit, query]);
}

/** The browser's own search opens a fold too. That is no click, and leaves its text alone, so the match stays marked. */
function Fold({ length, draw }: { length: number; draw: (wasClicked: boolean) => ComponentChild }) {
  const [wasClicked, setClicked] = useState(false);
  return (
    <details class="fold">
      <summary onClick={() => setClicked(true)}>{count(length, "unchanged line")}</summary>
      {draw(wasClicked)}
    </details>
  );
}

interface DiffProps {
  rows: Row[];
  source: SourceLines;
  point: (spans: Span[]) => void;
  lit: Span[];
  /** The row that a search has come to. */
  found?: { row: number; query: string };
}

export function Diff({ rows, source, point, lit, found }: DiffProps) {
  const { items, setting, characters } = useMemo(() => {
    const cells = rows.flatMap((row) => row.cells);
    const hottest = cells.reduce((most, cell) => Math.max(most, cell?.runs ?? 0), 1);
    const isSingle = rows.every(({ isChanged, cells: [old, now] }) => !isChanged && old?.runs === now?.runs);
    const setting: Setting = { source, point, hottest, sides: isSingle ? [1] : [0, 1] };
    return { items: folded(rows), setting, characters: cells.reduce((sum, cell) => sum + (cell?.text.length ?? 0), 0) };
  }, [rows, source, point]);

  function draw(row: Row, isPlain: boolean) {
    const [isOldLit = false, isNewLit = false] = row.cells.map((cell) => cell !== null && overlaps(cell.origin, lit));
    const query = found?.row === row.position ? found.query : "";
    return <DiffRow key={row.position} {...{ row, setting, isPlain, isOldLit, isNewLit, query }} />;
  }
  const title = (side: 0 | 1) => (
    <div class="cell">
      <span class="runs">runs</span>
      <span class="sign" />
      {setting.sides.length > 1 ? ["Before", "After"][side] : "Program"}
    </div>
  );
  return (
    <div class={classes("diff", characters > QUICK_TO_COLOUR && "long")} onMouseLeave={() => point(NOTHING)}>
      <div class="sides titles">{setting.sides.map(title)}</div>
      {items.map((item) =>
        Array.isArray(item) ? (
          <Fold
            key={`fold ${item[0]?.position}`}
            length={item.length}
            draw={(wasClicked) =>
              item.map((row) => draw(row, characters > (wasClicked ? MOST_COLOURED : QUICK_TO_COLOUR)))
            }
          />
        ) : (
          draw(item, characters > MOST_COLOURED)
        ),
      )}
    </div>
  );
}
