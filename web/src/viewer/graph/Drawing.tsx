// One graph, as SVG. It never shrinks past reading unless the reader zooms out: it scrolls instead.
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { pieces } from "../../common/highlight";
import { Quiet } from "../../common/Text";
import { classes, count } from "../../common/words";
import { at, type Graph, overlaps } from "../data";
import { type Links, litBy, NOTHING } from "../links";
import { type BoxLine, boxesOf, LINE_HEIGHT, PADDING, sizesOf, TYPE_SIZE } from "./boxes";
import { type Layout, layOut, type Point } from "./layout";

const MARGIN = 12;
/** How far a graph shrinks by itself to fit its pane. */
const LEAST_SCALE = 0.85;

interface Placed {
  graph: Graph;
  sizes: Point[];
  layout: Layout;
}

/** The last graph to have been laid out, which stays in sight while the next one is. Or else why that failed. */
function usePlaced(graph: Graph): Placed | string | null {
  const [placed, setPlaced] = useState<Placed | string | null>(null);
  useEffect(() => {
    const [control, sizes] = [new AbortController(), sizesOf(graph)];
    layOut(sizes, graph.edges, control.signal).then(
      (layout) => control.signal.aborted || setPlaced({ graph, sizes, layout }),
      (error: unknown) => control.signal.aborted || setPlaced(`Graphviz could not draw this: ${String(error)}`),
    );
    return () => control.abort();
  }, [graph]);
  return placed;
}

function Line({ line: { text, kind }, row, width }: { line: BoxLine; row: number; width: number }) {
  const top = PADDING + row * LINE_HEIGHT;
  const coloured = () =>
    pieces(text).map(({ start, end, kind }) => <tspan class={kind ?? ""}>{text.slice(start, end)}</tspan>);
  return (
    <>
      {kind.endsWith("set") && <rect class={kind} x={1} y={top} width={width - 2} height={LINE_HEIGHT} />}
      <text class={kind} x={PADDING} y={top + LINE_HEIGHT / 2}>
        {kind === "code" ? coloured() : text}
      </text>
    </>
  );
}

/** Brings a node to the middle of its pane, unless it is in sight. The page around the pane does not move. */
function scrollToNode(pane: HTMLElement, node: number): void {
  const [box, frame] = [pane.querySelectorAll(".node")[node]?.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (
    !box ||
    (box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom)
  )
    return;
  const offset = (start: number, length: number, room: number) => start - Math.max(MARGIN, (room - length) / 2);
  pane.scrollBy(
    offset(box.left - frame.left, box.width, frame.width),
    offset(box.top - frame.top, box.height, frame.height),
  );
}

interface DrawingProps {
  graph: Graph;
  round: number;
  /** A scale, or the whole graph within the pane, or as wide as the pane if it can be read so. */
  zoom: number | "whole" | "readable";
  links: Links;
}

export function Drawing({ graph, round, zoom, links }: DrawingProps) {
  const [result, arrowhead] = [usePlaced(graph), useId()];
  const pane = useRef<HTMLDivElement>(null);
  const placed = typeof result === "string" ? null : result;
  const { chosen, point } = links;

  const contents = useMemo(() => {
    if (!placed) return [];
    return boxesOf(placed.graph, round).map((lines, node) =>
      lines.map((line, row) => <Line line={line} row={row} width={at(placed.sizes, node)[0]} />),
    );
  }, [placed, round]);

  const chosenNode = placed?.graph.nodes.findIndex(({ spans }) => chosen && overlaps(chosen, spans)) ?? -1;
  useLayoutEffect(() => {
    const element = pane.current;
    if (!element) return;
    // The node is sought again when a hidden pane is shown, or a phone is turned.
    let width = 0;
    const watcher = new ResizeObserver(() => {
      if (element.offsetWidth !== width) scrollToNode(element, Math.max(0, chosenNode));
      width = element.offsetWidth;
    });
    watcher.observe(element);
    return () => watcher.disconnect();
  }, [placed, chosenNode]);

  if (!placed)
    return <Quiet text={typeof result === "string" ? result : `Placing ${count(graph.nodes.length, "node")}…`} />;
  const { layout, sizes } = placed;
  const [width, height] = [layout.size[0] + 2 * MARGIN, layout.size[1] + 2 * MARGIN];
  const scaled = (scale: number) => `${(scale * width) / 16}rem`;
  function shownWidth() {
    if (zoom === "readable") return `clamp(${scaled(LEAST_SCALE)}, 100%, ${scaled(1)})`;
    return zoom === "whole" ? `min(100%, ${scaled(1)}, var(--pane-height) * ${width / height})` : scaled(zoom);
  }

  const lit = litBy(links);
  function node({ isDashed, spans }: Graph["nodes"][number], position: number) {
    const [[x, y], [boxWidth, boxHeight]] = [at(layout.centres, position), at(sizes, position)];
    return (
      <g
        class={classes("node", isDashed && "dashed", spans.some((span) => overlaps(span, lit)) && "lit")}
        transform={`translate(${x - boxWidth / 2} ${y - boxHeight / 2})`}
        onMouseEnter={() => point(spans)}
        onMouseLeave={() => point(NOTHING)}
      >
        <rect class="box" width={boxWidth} height={boxHeight} rx={6} />
        {contents[position]}
      </g>
    );
  }
  const edge = ({ path, label }: Layout["edges"][number], position: number) => (
    <g class="edge">
      <path d={path} marker-end={`url(#${arrowhead})`} />
      {label && (
        <text x={label[0]} y={label[1]}>
          {at(placed.graph.edges, position)[2]}
        </text>
      )}
    </g>
  );
  return (
    <div
      class="drawing pans"
      ref={pane}
      tabIndex={0}
      role="img"
      aria-label={`A graph of ${placed.graph.title}`}
      onMouseMove={({ buttons, movementX, movementY }) =>
        buttons === 1 && pane.current?.scrollBy(-movementX, -movementY)
      }
    >
      <svg viewBox={`${-MARGIN} ${-MARGIN} ${width} ${height}`} font-size={TYPE_SIZE} style={{ width: shownWidth() }}>
        <marker id={arrowhead} viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0L10 5L0 10z" />
        </marker>
        {placed.graph.nodes.map(node)}
        {layout.edges.map(edge)}
      </svg>
    </div>
  );
}
