// The tabs of a step, and the address of a step's view.
import type { Report } from "./data";

/** Where the reader is. An address spells it as `STEP/VIEW`, such as `3/code`. */
export interface Place {
  step: string;
  view: string;
}

export interface Tab {
  title: string;
  /** The title of each view that the tab offers. The names of the graphs are those of `irlang show`. */
  views: Record<string, string>;
}

function single(view: string, title: string): Tab {
  return { title, views: { [view]: title } };
}

/** In the order of their keys, from 1 to 9 and then 0. */
export const TABS: Tab[] = [
  single("code", "Code"),
  single("memory", "Live bytes"),
  single("cfg", "Control flow"),
  single("dom", "Dominators"),
  single("images", "Images"),
  single("deps", "Dependences"),
  {
    title: "Dataflow",
    views: {
      "live-steps": "Live variables",
      "reaching-steps": "Reaching definitions",
      "available-steps": "Available expressions",
      "dom-steps": "Dominators",
    },
  },
  {
    title: "More",
    views: {
      loops: "Natural loops",
      control: "Control dependence",
      live: "Live variables",
      reaching: "Reaching definitions",
      available: "Available expressions",
      ssa: "SSA form",
      constants: "Constants",
      "points-to": "Points-to",
      ranges: "Ranges",
    },
  },
  single("output", "Output"),
  single("profile", "Profile"),
];

export function keyOf(tab: Tab): number {
  return (TABS.indexOf(tab) + 1) % 10;
}

export function firstView(tab: Tab): string {
  return Object.keys(tab.views)[0] ?? "code";
}

export function tabOf(view: string): Tab | undefined {
  return TABS.find((tab) => Object.hasOwn(tab.views, view));
}

export const OVERVIEW = "overview";

/** Everywhere that the reader can be: the overview, each step, and all passes together if several changed something. */
export function stopsOf(report: Report) {
  const { steps, whole } = report;
  return [{ ...whole, id: OVERVIEW, label: "Overview" }, ...steps, ...(whole.after - whole.before > 1 ? [whole] : [])];
}
