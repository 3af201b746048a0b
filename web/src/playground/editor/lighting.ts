// Lights up in the editor the source of whatever is pointed at in the viewer.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

import type { Range } from "../../common/Text";

const setLit = StateEffect.define<DecorationSet>();
const litMark = Decoration.mark({ class: "lit-source" });

export const lighting = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lit, change) => change.effects.find((effect) => effect.is(setLit))?.value ?? lit.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** `parts` has a range for some lines, which count from 0. The editor scrolls to the first. */
export function light(view: EditorView, parts: Map<number, Range>): void {
  const { doc } = view.state;
  const ranges = [];
  for (const [number, [start, end]] of parts) {
    if (number >= doc.lines) continue;
    const line = doc.line(number + 1);
    const [from, to] = [line.from + start, Math.min(line.from + end, line.to)];
    if (from < to) ranges.push(litMark.range(from, to));
  }
  const scroll = ranges[0] ? [EditorView.scrollIntoView(ranges[0].from, { yMargin: 40 })] : [];
  view.dispatch({ effects: [setLit.of(Decoration.set(ranges, true)), ...scroll] });
}
