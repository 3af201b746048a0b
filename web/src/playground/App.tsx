// The bar at the top, and the page that the address names.
import { useEffect, useState } from "preact/hooks";

import { APPEARANCE_KEYS, AppearanceButtons } from "../common/appearance";
import { useAddress, useKeys, visit } from "../common/hooks";
import { hasFailedToSave, useStore } from "../common/store";
import { Prose } from "../common/Text";
import { classes } from "../common/words";
import { isAnyBusy, stopAll } from "../engine/engines";
import { ReplPage } from "./console/ReplPage";
import { LearnPage } from "./learn/LearnPage";
import { notice } from "./notice";
import { OptimisePage } from "./optimise/OptimisePage";
import { PassPage } from "./pass/PassPage";
import { useDrops } from "./work/drops";

/** The first part of each page's address. Every other address is that of a program. */
const PAGES = { "": "Optimise", repl: "REPL", learn: "Learn", pass: "Write a pass" };
type Page = keyof typeof PAGES;

/** Where the visitor last was on each page, for its tab to return to. */
const lastAddresses = new Map<Page, string>();

function StopButton() {
  const isBusy = useStore(isAnyBusy);
  return (
    <button class={classes("stop", isBusy && "busy")} aria-disabled={!isBusy} onClick={stopAll}>
      ■ Stop
    </button>
  );
}

function Notices() {
  const [text, hasFailed] = [useStore(notice), useStore(hasFailedToSave)];
  return (
    <div role="alert">
      {hasFailed && (
        <p class="banner bad">
          This browser will not keep your work, or has no room left for it. Download it before you leave.
        </p>
      )}
      {text && (
        <p class="banner">
          <span>
            <Prose text={text} />
          </span>
          <button onClick={() => (notice.value = "")}>Dismiss</button>
        </p>
      )}
    </div>
  );
}

export function App() {
  const address = useAddress();
  const [first = "", ...rest] = address;
  const page = Object.hasOwn(PAGES, first) ? (first as Page) : "";
  useEffect(() => void lastAddresses.set(page, address.join("/")));
  useKeys(APPEARANCE_KEYS);
  const [isDragging, setDragging] = useState(false);
  useDrops(setDragging);

  const tab = (name: Page) => (
    <button aria-current={name === page} onClick={() => visit(lastAddresses.get(name) ?? name)}>
      {PAGES[name]}
    </button>
  );
  return (
    <div class={classes("app", isDragging && "dragging")}>
      <header class="bar">
        <h1>irlang</h1>
        <nav class="tabs" aria-label="Pages">
          {(Object.keys(PAGES) as Page[]).map(tab)}
        </nav>
        <StopButton />
        <AppearanceButtons />
      </header>
      <Notices />
      {page === "" && <OptimisePage address={address} />}
      {page === "repl" && <ReplPage />}
      {page === "learn" && <LearnPage lesson={rest[0]} page={rest[1]} />}
      {page === "pass" && <PassPage script={rest[0]} />}
    </div>
  );
}
