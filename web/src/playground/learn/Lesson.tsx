// One page of a lesson: its text and program on the left, and a REPL that starts from that program on the right.
import { useCallback, useEffect, useState } from "preact/hooks";

import { visit } from "../../common/hooks";
import { recall, remember, Store, useStore, watchOtherTabs } from "../../common/store";
import { explain } from "../../engine/Engine";
import { engines } from "../../engine/engines";
import type { Cue, Item, LessonPage, Reply } from "../../engine/protocol";
import { Console } from "../console/Console";
import { CueLine, Listing, Paragraphs } from "../console/Replies";
import { Session } from "../console/Session";
import { type Side, Split } from "../Split";
import { Terminal } from "../Terminal";
import { Exercise, unsentEdit } from "./Exercise";
import { noteOpened, noteSolved, progress } from "./progress";

interface Opened {
  page: LessonPage;
  program: string | null;
  cue: Cue;
}

/** `null` if the lesson has no such page. */
function openedBy(replies: Reply[]): Opened | null {
  const page = replies.find((reply) => reply.kind === "page");
  const code = replies.find((reply) => reply.kind === "lesson_code");
  const guidance = replies.find((reply) => reply.kind === "guidance");
  if (!page || !guidance) return null;
  return { page: page.data, program: code?.data ?? null, cue: guidance.data.cue };
}

interface LessonProps {
  lesson: Item;
  number: number;
  sequel: Item | undefined;
}

export function Lesson({ lesson: { name, summary }, number, sequel }: LessonProps) {
  const key = `lesson/${name}/${number}`;
  const [session] = useState(
    () => new Session(key, engines.lesson, [`:learn ${name}`, ...Array<string>(number - 1).fill(":next")]),
  );
  const [opened, setOpened] = useState<Opened | string | null>(null);
  const [side, setSide] = useState<Side>(0);
  useEffect(() => {
    session.open().then(
      (replies) => {
        const found = openedBy(replies);
        if (!found) return visit(`learn/${name}/1`, "replace");
        noteOpened(name, number, found.page.pages, found.page.is_exercise);
        setOpened(found);
      },
      (error: unknown) => setOpened(explain(error)),
    );
    // What this page has started must not hold up the next.
    return () => engines.lesson.stop();
  }, [session, name, number]);

  const answerKey = `${session.draftKey}/answer`;
  const [answer] = useState(() => new Store(recall<string | null>(answerKey, null)));
  useEffect(() => answer.watch(() => remember(answerKey, answer.value)), [answer, answerKey]);
  useEffect(() => watchOtherTabs(answerKey, () => (answer.value = recall(answerKey, null))), [answer, answerKey]);

  const original = opened instanceof Object ? opened.program : null;
  const pages = opened instanceof Object ? opened.page.pages : 0;
  const turnTo = useCallback(
    (page: number) =>
      visit(page <= pages ? `learn/${name}/${Math.max(1, page)}` : sequel ? `learn/${sequel.name}/1` : "learn"),
    [name, pages, sequel],
  );
  /** The commands that turn the page move the address instead, so that each page keeps its own session. */
  const submit = useCallback(
    async (input: string): Promise<void> => {
      const [, command, argument] = /^:(next|back|again|learn)\s*([\w-]*)$/.exec(input.trim()) ?? [];
      if (command === "next" || command === "back") turnTo(command === "next" ? number + 1 : number - 1);
      else if (command === "learn") visit(`learn/${argument}`);
      else if (command === "again") session.clear();
      if (command) return;
      setSide(1);
      // An input works on what the exercise's editor shows. Help must not wait for that to be free of errors.
      const edit =
        original === null || /^:(hint|solution|help)/.test(input) ? null : unsentEdit(session, answer.value, original);
      if (edit && !(await session.submit(edit)).hasSucceeded) return;
      const { replies } = await session.submit(input);
      if (replies?.some(({ kind }) => kind === "solved")) noteSolved(name, number);
    },
    [session, name, number, turnTo, answer, original],
  );
  const send = useCallback((input: string) => void submit(input), [submit]);

  const solved = useStore(progress)[name]?.solved ?? [];
  if (opened === null) return <p class="sheet quiet">Opening the lesson…</p>;
  if (typeof opened === "string") {
    return (
      <main class="sheet">
        <Terminal text={opened} />
        <p>
          <button onClick={() => visit("learn")}>All lessons</button>
        </p>
      </main>
    );
  }
  const { page, program, cue } = opened;
  const pageButton = (_: unknown, index: number) => (
    <button aria-label={`Page ${index + 1}`} aria-pressed={index + 1 === number} onClick={() => turnTo(index + 1)}>
      {solved.includes(index + 1) ? "✓" : index + 1}
    </button>
  );
  const next = (
    <button onClick={() => turnTo(number + 1)}>
      {number < pages ? "Next page" : sequel ? "Next lesson" : "Finish"} ▸
    </button>
  );
  const firstCue = <CueLine cue={cue} submit={send} />;
  return (
    <Split titles={["Lesson", "Try it"]} side={side} choose={setSide}>
      <>
        <div class="toolbar heads">
          <button onClick={() => visit("learn")}>◂ Lessons</button>
          <h2>{summary}</h2>
          <span class="group">{Array.from({ length: pages }, pageButton)}</span>
        </div>
        <article class="sheet lesson">
          <h2>
            {page.is_exercise && "Exercise: "}
            {page.heading} {solved.includes(number) && <span class="chip tested">✓ solved</span>}
          </h2>
          <Paragraphs text={page.prose} />
          {"solve" in cue ? (
            <Exercise task={cue.solve} program={program} answer={answer} submit={send} />
          ) : (
            [program && <Listing text={program} />, <div class="if-alone">{firstCue}</div>]
          )}
        </article>
      </>
      <>
        <div class="toolbar heads">
          <h2>Try it</h2>
          <button onClick={() => session.clear()}>Start again</button>
          {next}
        </div>
        <Console session={session} submit={send}>
          {firstCue}
        </Console>
      </>
    </Split>
  );
}
