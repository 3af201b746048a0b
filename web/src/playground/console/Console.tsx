// A session's inputs with their replies, above its prompt.
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { useStore } from "../../common/store";
import { Code } from "../../common/Text";
import { download, ownFiles } from "../work/files";
import { Prompt } from "./Prompt";
import { ReplyView } from "./Replies";
import type { Entry, Session } from "./Session";

interface EntryProps {
  entry: Entry;
  draftKey: string;
  submit: (input: string) => void;
}

function EntryView({ entry, draftKey, submit }: EntryProps) {
  return useMemo(() => {
    const { input, versions, replies, written } = entry;
    // The text of an edit shows in its diff.
    const echo = input.startsWith(":edit") ? input.replace(/\s*<<[^]*/, "") : input;
    return (
      <div class="entry">
        <pre class="echo">
          <span class="number-of-version">[{versions[0]}]&gt;</span>{" "}
          <Code text={echo.trimEnd()} isPlain={echo.startsWith(":")} />
        </pre>
        {replies?.map((reply) => <ReplyView reply={reply} draftKey={draftKey} submit={submit} />) ?? (
          <p class="quiet">Working…</p>
        )}
        {written.map((name) => (
          <p>
            <button onClick={() => download(name, ownFiles.value[name] ?? "")}>Download {name}</button>
          </p>
        ))}
      </div>
    );
  }, [entry, draftKey, submit]);
}

interface ConsoleProps {
  session: Session;
  submit: (input: string) => void;
  /** What stands above the first input. */
  children: ComponentChildren;
}

export function Console({ session, submit, children }: ConsoleProps) {
  const entries = useStore(session.entries);
  useEffect(() => {
    const catchUp = () => session.catchUp();
    catchUp();
    addEventListener("focus", catchUp);
    return () => removeEventListener("focus", catchUp);
  }, [session]);
  const log = useRef<HTMLDivElement>(null);
  // The newest input goes as near the top as it can, so that a long answer is read from its start.
  useLayoutEffect(() => {
    const newest = log.current?.querySelector<HTMLElement>(".entry:last-of-type");
    if (!newest) return;
    const show = () => log.current?.scrollTo(0, newest.offsetTop);
    // A graph is laid out later, and a pane may be hidden now.
    const watcher = new ResizeObserver(show);
    watcher.observe(newest);
    return () => watcher.disconnect();
  }, [entries]);
  return (
    <div class="console">
      <div class="log" ref={log} role="log" aria-label="Session" tabIndex={0}>
        <div class="opening">{children}</div>
        {entries.map((entry, position) => (
          <EntryView entry={entry} draftKey={`${session.draftKey}/edit/${position}`} submit={submit} />
        ))}
      </div>
      <Prompt
        draftKey={session.draftKey}
        version={session.version}
        history={entries.map(({ input }) => input)}
        submit={submit}
      />
    </div>
  );
}
