// The rows of a step's diff: unpacking them, choosing those to fold away, and finding some.
import { afterBytes, type Range } from "../../common/Text";
import { at, overlaps, type Remark, type Report, type Span, type Step } from "../data";

const CONTEXT_ROWS = 3;
/** A shorter listing folds only its opening comment, and a shorter stretch is not worth folding. */
const SHORT_LISTING = 45;
const SHORT_STRETCH = 4;

export interface Cell {
  text: string;
  indent: number;
  origin: Span;
  runs: number | null;
  marks: Range[];
}

export interface Row {
  position: number;
  /** Before and after. */
  cells: [Cell | null, Cell | null];
  isChanged: boolean;
  remarks: Remark[];
}

export function rowsOf(report: Report, step: Step): Row[] {
  function cell(version: number, entry: number | null, marks: Span[] = []): Cell | null {
    if (entry === null) return null;
    const [number, indent, start, end, runs] = at(at(report.versions, version).entries, entry);
    const text = at(report.texts, number);
    const inText = ([from, to]: Span): Range => [afterBytes(text, from), afterBytes(text, to)];
    return { text, indent, origin: [start, end], runs, marks: marks.map(inText) };
  }
  const rows: Row[] = [];
  const add = (cells: Row["cells"], isChanged: boolean) =>
    rows.push({ position: rows.length, cells, isChanged, remarks: [] });
  let [nextOld, nextNew] = [0, 0];
  for (const item of step.rows) {
    if (typeof item === "number") {
      for (let made = 0; made < item; made++) add([cell(step.before, nextOld++), cell(step.after, nextNew++)], false);
    } else {
      add([cell(step.before, item[0], item[2]), cell(step.after, item[1], item[3])], true);
      if (item[0] !== null) nextOld++;
      if (item[1] !== null) nextNew++;
    }
  }
  for (const remark of step.remarks) {
    if (remark.row !== null) at(rows, remark.row).remarks.push(remark);
  }
  return rows;
}

export function matters(row: Row): boolean {
  return row.isChanged || row.remarks.length > 0;
}

/** The rows, with each stretch that is far from any change or remark as an array. */
export function folded(rows: Row[]): (Row | Row[])[] {
  if (!rows.some(matters)) return rows;
  if (rows.length <= SHORT_LISTING) {
    const start = rows.findIndex((row) => matters(row) || !/^(\/\/|$)/.test(row.cells[1]?.text ?? ""));
    return start < SHORT_STRETCH ? rows : [rows.slice(0, start), ...rows.slice(start)];
  }
  const items: (Row | Row[])[] = [];
  rows.forEach((row, position) => {
    const last = items.at(-1);
    if (rows.slice(Math.max(0, position - CONTEXT_ROWS), position + CONTEXT_ROWS + 1).some(matters)) items.push(row);
    else if (Array.isArray(last)) last.push(row);
    else items.push([row]);
  });
  return items.flatMap((item) => (Array.isArray(item) && item.length < SHORT_STRETCH ? item : [item]));
}

/** The rows that show what became of a source line. If nothing came of it, the row of the next line with code. */
export function rowsFor(rows: Row[], line: Span): Row[] {
  const own = rows.filter(({ cells }) => cells.some((cell) => cell && overlaps(cell.origin, [line])));
  const isMentioned = (row: Row) =>
    row.remarks.some(({ labels }) => labels.some(([start, end]) => overlaps([start, end], [line])));
  let [next, nextStart]: [Row | undefined, number] = [undefined, Infinity];
  for (const row of rows) {
    const start = (row.cells[0] ?? row.cells[1])?.origin[0] ?? 0;
    if (line[1] <= start && start < nextStart) [next, nextStart] = [row, start];
  }
  const choices = [own.filter(matters), own, rows.filter(isMentioned), next ? [next] : []];
  return choices.find((choice) => choice.length > 0) ?? [];
}

/** Where the text has the query, in any case. */
export function occurrences(text: string, query: string): Range[] {
  if (query === "") return [];
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  return Array.from(text.matchAll(pattern), (match) => [match.index, match.index + match[0].length]);
}

export function rowsWith(rows: Row[], query: string): Row[] {
  const wanted = query.toLowerCase();
  const has = (text = "") => text.toLowerCase().includes(wanted);
  if (query === "") return [];
  return rows.filter(
    (row) => row.cells.some((cell) => has(cell?.text)) || row.remarks.some(({ message }) => has(message)),
  );
}
