// The lines in each box of a graph, and so its size. A dataflow graph has other lines in each round.
import { at, type Graph } from "../data";
import type { Point } from "./layout";

/** In the units of a drawing, which are pixels when the page's type is 16 pixels and the graph is not zoomed. */
export const TYPE_SIZE = 14;
export const LINE_HEIGHT = 18;
export const PADDING = 8;
const CHARACTER_WIDTH = TYPE_SIZE * 0.603;
/** A longer set goes on to further lines, up to so many. */
const SET_WIDTH = 46;
const MOST_SET_LINES = 6;

export interface BoxLine {
  text: string;
  kind: "name" | "code" | "set" | "changed set";
}

/** Breaks a list after its commas. */
function wrapped(heading: string, list: string): string[] {
  const lines = [heading];
  for (const member of list.split(/(?<=,) /)) {
    const last = at(lines, lines.length - 1);
    if (last === heading || last.length + member.length < SET_WIDTH) lines[lines.length - 1] = `${last} ${member}`;
    else lines.push(`${" ".repeat(heading.length)} ${member}`);
  }
  return lines.length > MOST_SET_LINES ? [...lines.slice(0, MOST_SET_LINES - 1), "     …"] : lines;
}

/** The lines of every node. Round 0 is the solver's start. */
export function boxesOf({ nodes, rounds }: Graph, round: number): BoxLine[][] {
  const boxes = nodes.map(({ lines }) =>
    lines.map((text, row): BoxLine => ({ text, kind: row === 0 ? "name" : "code" })),
  );
  rounds?.order.forEach((node, visit) => {
    const setsIn = (number: number) => at(at(rounds.sets, Math.min(number, rounds.sets.length - 1)), visit);
    const [now, before] = [setsIn(round), setsIn(Math.max(0, round - 1))];
    const lines = (heading: string, side: 0 | 1) =>
      wrapped(heading, now[side]).map((text): BoxLine => ({
        text,
        kind: now[side] === before[side] ? "set" : "changed set",
      }));
    at(boxes, node).splice(1, 0, ...lines("in: ", 0));
    at(boxes, node).push(...lines("out:", 1));
  });
  return boxes;
}

/** Each box has room for its largest round, so that nothing moves as the reader steps. */
export function sizesOf(graph: Graph): Point[] {
  const everyRound = (graph.rounds?.sets ?? [null]).map((_, round) => boxesOf(graph, round));
  return graph.nodes.map((_, node) => {
    const boxes = everyRound.map((all) => at(all, node));
    const characters = Math.max(...boxes.flat().map(({ text }) => text.length));
    const lines = Math.max(...boxes.map((box) => box.length));
    return [Math.ceil(characters * CHARACTER_WIDTH) + 2 * PADDING, lines * LINE_HEIGHT + 2 * PADDING];
  });
}
