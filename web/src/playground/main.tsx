// Starts the playground.
import "../common/base.css";
import "../viewer/viewer.css";
import "./playground.css";

import { render } from "preact";

import { restoreAppearance } from "../common/appearance";
import { catalogue, loadCatalogue } from "../engine/engines";
import { fetchPacked } from "../engine/packed";
import { findGraphvizWith } from "../viewer/graph/layout";
import { App } from "./App";
import { restoreFiles } from "./work/files";

restoreAppearance();
loadCatalogue();
findGraphvizWith(async () => (await fetchPacked("graphviz.js")).text());

// The copy for offline use is made once the engine has come, so that it does not slow the first visit.
// A site that is served without HTTPS has no service worker, except on localhost.
catalogue.watch(() => {
  if ("serviceWorker" in navigator) navigator.serviceWorker.register("offline.js").catch(console.warn);
});

await restoreFiles();
render(<App />, document.getElementById("app") ?? document.body);
