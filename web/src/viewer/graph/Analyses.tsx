// An analysis of one version, or of two side by side: a graph with its controls, and the text of `irlang show`.
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";

import { Quiet } from "../../common/Text";
import type { Analysis } from "../data";
import type { Links } from "../links";
import { Drawing } from "./Drawing";
import { firstChanged, IterationSpace } from "./IterationSpace";

const ZOOM_STEP = 1.3;

interface RoundsProps {
  round: number;
  last: number;
  setRound: (round: number) => void;
}

function RoundControls({ round, last, setRound }: RoundsProps) {
  const ending = round === last ? ": nothing flows on, so this is the answer" : ": changed sets are marked";
  return (
    <div class="toolbar rounds">
      <button aria-disabled={round === 0} aria-label="Previous round" onClick={() => setRound(Math.max(0, round - 1))}>
        ◂
      </button>
      <button class="primary" aria-disabled={round === last} onClick={() => setRound(Math.min(last, round + 1))}>
        Next round ▸
      </button>
      <output>{round === 0 ? "Before the first round" : `Round ${round} of ${last}${ending}`}</output>
    </div>
  );
}

interface ChoiceProps {
  label: string;
  among: { title: string }[];
  position: number;
  choose: (position: number) => void;
}

function Choice({ label, among, position, choose }: ChoiceProps) {
  if (among.length < 2) return null;
  return (
    <select aria-label={label} value={position} onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}>
      {among.map(({ title }, number) => (
        <option value={number}>{title}</option>
      ))}
    </select>
  );
}

interface AnalysesProps {
  analyses: Analysis[];
  links: Links;
  /** What goes first in the bar of controls. */
  controls?: ComponentChild;
  /** Whether the text starts closed, so that what follows the graph is in sight. */
  isCompact?: boolean;
}

export function Analyses({ analyses, links, controls, isCompact }: AnalysesProps) {
  const [choice, setChoice] = useState(0);
  const [spaceChoice, setSpaceChoice] = useState(Infinity);
  const [wantedRound, setRound] = useState(0);
  const [zoom, setZoom] = useState<number | "whole" | "readable">("readable");
  const zoomBy = (factor: number) =>
    setZoom(Math.min(3, Math.max(0.05, (typeof zoom === "number" ? zoom : 1) * factor)));

  const offered = analyses.at(-1)?.graphs ?? [];
  const position = choice < offered.length ? choice : 0;
  const graphs = analyses.map((analysis) => analysis.graphs[position]);
  const spaces = analyses.findLast((analysis) => analysis.spaces.length > 0)?.spaces ?? [];
  const spacePosition = spaceChoice < spaces.length ? spaceChoice : firstChanged(analyses);
  const rounds = graphs.at(-1)?.rounds;
  const last = Math.max(0, ...graphs.map((graph) => (graph?.rounds?.sets.length ?? 0) - 1));
  const round = Math.min(wantedRound, last);

  function column({ text, note, spaces }: Analysis, side: number) {
    const [graph, space] = [graphs[side], spaces[spacePosition] ?? spaces.at(-1)];
    return (
      <section>
        {analyses.length > 1 && <h3>{side === 0 ? "Before" : "After"}</h3>}
        {note && <Quiet text={note} />}
        {space && <IterationSpace space={space} />}
        <div class="figure">
          {graph && <Drawing graph={graph} round={round} zoom={zoom} links={links} />}
          {graph?.rounds && (
            <div class="rules quiet">
              {graph.rounds.rules.map((rule) => (
                <p>{rule}</p>
              ))}
            </div>
          )}
        </div>
        {text && (
          <details open={!isCompact}>
            <summary>As text</summary>
            <pre class="pans" tabIndex={0}>
              {text}
            </pre>
          </details>
        )}
      </section>
    );
  }
  return (
    <div class="analyses">
      <div class="toolbar">
        {controls}
        <Choice label="Iteration space" among={spaces} position={spacePosition} choose={setSpaceChoice} />
        <Choice label="Graph" among={offered} position={position} choose={setChoice} />
        <span class="group zoom">
          <button aria-label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)}>
            −
          </button>
          <button aria-pressed={zoom === "whole"} onClick={() => setZoom(zoom === "whole" ? "readable" : "whole")}>
            Fit
          </button>
          <button aria-label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)}>
            +
          </button>
        </span>
      </div>
      {rounds && <RoundControls round={round} last={last} setRound={setRound} />}
      <div class="columns">{analyses.map(column)}</div>
    </div>
  );
}
