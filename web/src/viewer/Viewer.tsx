// A pipeline, one step at a time. A report is this and a pane of source; the playground is this and an editor.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { useKeys } from "../common/hooks";
import { bookmark, keepBookmark } from "./bookmark";
import { at, type Report, type Span } from "./data";
import { CodeView } from "./diff/CodeView";
import { type LoadView, StepGraphs } from "./graph/StepGraphs";
import { Heading } from "./Heading";
import { Images } from "./Images";
import { LineTrail } from "./LineTrail";
import type { Links } from "./links";
import { MemoryChart } from "./MemoryChart";
import { Output } from "./Output";
import { Overview } from "./Overview";
import { Profile } from "./Profile";
import type { SourceLines } from "./SourceLines";
import { foldedRuns, StepList } from "./StepList";
import { firstView, keyOf, OVERVIEW, type Place, stopsOf, type Tab, tabOf, TABS } from "./views";

interface ViewerProps {
  report: Report;
  source: SourceLines;
  place: Place;
  go: (place: Place) => void;
  /** The position in `source` of the line that the reader has picked. */
  line: number | null;
  pointed: Span[];
  point: (spans: Span[]) => void;
  loadView: LoadView;
}

export function Viewer({ report, source, place, go, line, pointed, point, loadView }: ViewerProps) {
  const stops = useMemo(() => stopsOf(report), [report]);
  const step = stops.find(({ id }) => id === place.step) ?? at(stops, 0);
  const view = tabOf(place.view) ? place.view : "code";
  const goToStep = (id: string) => go({ step: id, view });
  const goToView = (name: string) => go({ step: step.id === OVERVIEW ? at(stops, 1).id : step.id, view: name });

  const knownLine = line !== null && line < source.all.length ? line : null;
  const chosen = useMemo(() => (knownLine === null ? null : source.spanOf(knownLine)), [source, knownLine]);
  const links: Links = { pointed, point, chosen };
  const [query, setQuery] = useState("");

  // The effects of a view run before this one, so a diff that moves itself must wait for the next frame.
  const stage = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => stage.current?.scrollTo(0, bookmark()?.top ?? 0), [step.id, view]);

  /** To the next step in that direction, over those that are folded away unless Shift is held. */
  function advance(direction: 1 | -1, { shiftKey }: KeyboardEvent) {
    const [position, folded] = [stops.indexOf(step), new Set(foldedRuns(stops).flat())];
    const ahead = direction > 0 ? stops.slice(position + 1) : stops.slice(0, position).reverse();
    const next = ahead.find((stop) => shiftKey || !folded.has(stop));
    if (next) goToStep(next.id);
  }
  useKeys({
    ArrowRight: (event) => advance(1, event),
    ArrowLeft: (event) => advance(-1, event),
    ...Object.fromEntries(TABS.map((tab) => [keyOf(tab), () => goToView(firstView(tab))])),
  });

  const tabButton = (tab: Tab) => (
    <button aria-current={tab === tabOf(view)} title={`Key ${keyOf(tab)}`} onClick={() => goToView(firstView(tab))}>
      {tab.title}
    </button>
  );
  const trail = knownLine !== null && <LineTrail {...{ report, source, step, goToStep }} line={knownLine} />;

  function content() {
    if (step.id === OVERVIEW) return <Overview report={report} goToStep={(id) => go({ step: id, view: "code" })} />;
    if (view === "code") return <CodeView key={step.id} {...{ report, source, step, links, query, setQuery, trail }} />;
    if (view === "memory") return <MemoryChart report={report} step={step} />;
    if (view === "images") return <Images report={report} step={step} />;
    if (view === "output") return <Output report={report} step={step} />;
    if (view === "profile") return <Profile report={report} step={step} />;
    return <StepGraphs {...{ report, step, view, goToView, links, loadView }} />;
  }

  return (
    <div class="viewer">
      <div class="viewer-layout">
        <StepList stops={stops} current={step} goToStep={goToStep} />
        <div
          class="stage"
          ref={stage}
          tabIndex={0}
          role="region"
          aria-label="The step"
          onScroll={({ currentTarget }) => keepBookmark(currentTarget)}
        >
          <Heading report={report} step={step} goToStep={goToStep} />
          <div class="view">
            {step.id !== OVERVIEW && (
              <nav class="tabs" aria-label="Views">
                {TABS.map(tabButton)}
              </nav>
            )}
            {content()}
          </div>
        </div>
      </div>
    </div>
  );
}
