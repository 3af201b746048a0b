// The page that `irlang report` writes. Its address is `#STEP/VIEW`, and then the source line if one is picked.
import "../common/base.css";
import "../viewer/viewer.css";
import "./report.css";

import { render } from "preact";
import { useState } from "preact/hooks";

import { APPEARANCE_KEYS, AppearanceButtons, restoreAppearance } from "../common/appearance";
import { decompressed, fromBase64 } from "../common/bytes";
import { useAddress, useKeys, visit } from "../common/hooks";
import type { Report } from "../viewer/data";
import { findGraphvizWith } from "../viewer/graph/layout";
import type { LoadView } from "../viewer/graph/StepGraphs";
import { NOTHING } from "../viewer/links";
import { SourceLines } from "../viewer/SourceLines";
import { Viewer } from "../viewer/Viewer";
import { OVERVIEW, type Place } from "../viewer/views";
import { SourcePane } from "./SourcePane";

function embedded(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

const report = JSON.parse(embedded("data")) as Report;
const source = new SourceLines(report);

const loadView: LoadView = (step, name) => {
  const analysis = report.versions.find((version) => version.step === step)?.views?.[name];
  return Promise.resolve(analysis ?? { graphs: [], spaces: [], text: null, note: "This report has no such view." });
};

function ReportPage() {
  const [step = "", view = "code", lineNumber] = useAddress();
  const line = Number(lineNumber) - 1 in source.all ? Number(lineNumber) - 1 : null;
  const pathTo = (place: Place, chosen: number | null) =>
    `${place.step}/${place.view}${chosen === null ? "" : `/${chosen + 1}`}`;
  const [pointed, point] = useState(NOTHING);
  useKeys(APPEARANCE_KEYS);
  return (
    <div class="report">
      <header class="bar">
        <h1>{report.title}</h1>
        <span class="keys quiet">
          <kbd>←</kbd> <kbd>→</kbd> step · <kbd>0</kbd>–<kbd>9</kbd> view · <kbd>/</kbd> search
        </span>
        <AppearanceButtons />
      </header>
      <main>
        <Viewer
          {...{ report, source, line, pointed, point, loadView }}
          place={{ step, view }}
          go={(place) => visit(pathTo(place, line))}
        />
        {step !== "" && step !== OVERVIEW && source.all.length > 0 && (
          <SourcePane
            source={source}
            pointed={pointed}
            chosen={line}
            choose={(chosen) => visit(pathTo({ step, view }, chosen), "replace")}
          />
        )}
      </main>
    </div>
  );
}

restoreAppearance();
findGraphvizWith(() => decompressed(fromBase64(embedded("graphviz"))));
render(<ReportPage />, document.body.appendChild(document.createElement("div")));
document.querySelector<HTMLElement>(".stage")?.focus({ preventScroll: true, focusVisible: false });
