// Two panes side by side. Where there is room for only one, a pair of buttons chooses it.
import type { ComponentChildren } from "preact";

import { classes } from "../common/words";

export type Side = 0 | 1;

interface SplitProps {
  titles: [string, string];
  /** The pane that is shown if only one can be. */
  side: Side;
  choose: (side: Side) => void;
  /** Whether to show only that pane, however much room there is. */
  isSingle?: boolean;
  children: [ComponentChildren, ComponentChildren];
}

export function Split({ titles, side, choose, isSingle, children }: SplitProps) {
  const sides: Side[] = [0, 1];
  return (
    <main class={classes("split", isSingle && "single")}>
      {sides.map((each) => (
        <section class={classes("pane", each === side && "chosen")} aria-label={titles[each]}>
          {children[each]}
        </section>
      ))}
      <nav class="switch" aria-label="Panes">
        {sides.map((each) => (
          <button aria-pressed={each === side} onClick={() => choose(each)}>
            {titles[each]}
          </button>
        ))}
      </nav>
    </main>
  );
}
