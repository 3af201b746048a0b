// Has Graphviz place a graph's boxes and route its edges. It is told only their sizes, so it never sees a user's text.
import type { Graph } from "../data";

export type Point = [x: number, y: number];

export interface Layout {
  size: Point;
  centres: Point[];
  /** For each edge: an SVG path that ends at the tip of its arrow, and the middle of its label. */
  edges: { path: string; label: Point | null }[];
}

/** The part of Graphviz's `json0` format that is used here. */
interface GraphvizAnswer {
  bb: string;
  objects: { pos: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

const POINTS_PER_INCH = 72;
/** A graph with more nodes gets a rougher layout, sooner. */
const MANY_NODES = 150;

let fetchGraphviz: () => Promise<string>;
let scriptUrl: Promise<string> | null = null;
let idleWorker: Worker | null = null;

/** Says where the script of `graphviz.worker.ts` is. A report holds it, and the playground fetches it. */
export function findGraphvizWith(source: typeof fetchGraphviz): void {
  fetchGraphviz = source;
}

async function loadScript(): Promise<string> {
  try {
    const script = await fetchGraphviz();
    return URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  } catch (error) {
    scriptUrl = null;
    throw error;
  }
}

async function askGraphviz(dot: string, signal: AbortSignal): Promise<GraphvizAnswer> {
  const url = await (scriptUrl ??= loadScript());
  signal.throwIfAborted();
  const worker = idleWorker ?? new Worker(url);
  const end = () => worker.terminate();
  idleWorker = null;
  signal.addEventListener("abort", end);
  const answer = await new Promise<{ layout?: string; error?: string }>((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<object>) => resolve(data);
    worker.onerror = ({ message }) => resolve({ error: message });
    worker.postMessage(dot);
  });
  signal.removeEventListener("abort", end);
  if (answer.layout === undefined) {
    end();
    throw new Error(answer.error);
  }
  (idleWorker as Worker | null)?.terminate();
  idleWorker = worker;
  return JSON.parse(answer.layout) as GraphvizAnswer;
}

function dotOf(sizes: Point[], edges: Graph["edges"]): string {
  const effort = sizes.length > MANY_NODES ? "nslimit=1 nslimit1=1 mclimit=0.2" : "";
  return [
    `digraph { graph [nodesep=0.3 ranksep=0.28 ${effort}]`,
    `node [shape=box fixedsize=true label=""] edge [fontname=Courier fontsize=13 arrowsize=0.1]`,
    ...sizes.map(
      ([width, height], node) => `${node} [width=${width / POINTS_PER_INCH} height=${height / POINTS_PER_INCH}]`,
    ),
    ...edges.map(
      ([from, to, label], id) => `${from} -> ${to} [id=${id} label="${label && "x".repeat(label.length + 1)}"]`,
    ),
    "}",
  ].join("\n");
}

function pointOf(text: string): Point {
  const [x = 0, y = 0] = text.split(",").map(Number);
  return [x, y];
}

/** An edge's `pos` is `e,TIP START` and then three points for each Bézier curve. */
function pathOf(pos: string): string {
  const [, start, ...curves] = pos.split(" ");
  return start ? `M${start}C${curves.join(" ")}` : "";
}

export async function layOut(sizes: Point[], edges: Graph["edges"], signal: AbortSignal): Promise<Layout> {
  const answer = await askGraphviz(dotOf(sizes, edges), signal);
  const [, top = 0, right = 0, bottom = 0] = answer.bb.split(",").map(Number);
  const routes = (answer.edges ?? []).toSorted((a, b) => Number(a.id) - Number(b.id));
  return {
    size: [right, Math.max(top, bottom)],
    centres: answer.objects.map(({ pos }) => pointOf(pos)),
    edges: routes.map(({ pos, lp }) => ({ path: pathOf(pos ?? ""), label: lp ? pointOf(lp) : null })),
  };
}
