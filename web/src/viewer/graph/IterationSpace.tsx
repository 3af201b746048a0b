// The iteration space of two loops. It arrives as SVG, which `graph.css` gives the colours of the theme.
import type { Analysis, Space } from "../data";

/** The position of the first space that a step changed, or else 0. */
export function firstChanged([before, after]: Analysis[]): number {
  return Math.max(0, after?.spaces.findIndex(({ svg }, position) => svg !== before?.spaces[position]?.svg) ?? 0);
}

export function IterationSpace({ space: { title, svg } }: { space: Space }) {
  return <div class="space" role="img" aria-label={`The ${title}`} dangerouslySetInnerHTML={{ __html: svg }} />;
}
