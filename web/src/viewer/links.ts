// What ties the diffs and the graphs to the source, whether that is a report's pane or the playground's editor.
import type { Span } from "./data";

export interface Links {
  /** The source of whatever is under the pointer, which lights up wherever it appears. */
  pointed: Span[];
  point: (spans: Span[]) => void;
  /** The source line that the reader has picked, to which a diff or a graph moves. */
  chosen: Span | null;
}

export const NOTHING: Span[] = [];

export function litBy({ pointed, chosen }: Links): Span[] {
  return pointed.length > 0 || !chosen ? pointed : [chosen];
}
