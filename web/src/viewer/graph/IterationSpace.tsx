// The iteration space of two loops. It arrives as SVG and is shown as an image, which a reader can save for a slide.
import type { Analysis, Space } from "../data";

/** The position of the first space that a step changed, or else 0. */
export function firstChanged([before, after]: Analysis[]): number {
  return Math.max(0, after?.spaces.findIndex(({ svg }, position) => svg !== before?.spaces[position]?.svg) ?? 0);
}

export function IterationSpace({ space: { title, svg } }: { space: Space }) {
  return <img class="space" alt={`The ${title}`} src={`data:image/svg+xml,${encodeURIComponent(svg)}`} />;
}
