// An exercise: its goals, an editor if it may be done by hand, and the buttons that mark it and help with it.
import { useState } from "preact/hooks";

import { recall, remember } from "../../common/store";
import { Prose } from "../../common/Text";
import { grouped } from "../../common/words";
import type { Goal, Task } from "../../engine/protocol";
import { editInput, Listing } from "../console/Replies";
import type { Session } from "../console/Session";
import { assistance } from "../editor/assistance";
import { Editor, forFiles } from "../editor/Editor";
import { hir } from "../editor/hir";

const METHODS = {
  hand: "Do it by hand, in this editor.",
  passes: "Do it with passes that you pick yourself, without `:opt`. Type them at the prompt; `:passes` lists them.",
  either: "Edit the program here, or apply passes at the prompt.",
};

function goalText({ counter, start, most }: Goal): string {
  return `Bring \`${counter}\` from ${grouped(start)} to ${grouped(most)}${most === 0 ? "" : " or less"}.`;
}

interface ExerciseProps {
  draftKey: string;
  task: Task;
  program: string | null;
  session: Session;
  /** Says whether the input succeeded. */
  submit: (input: string) => Promise<boolean>;
}

export function Exercise({ draftKey, task: { goals, method }, program, session, submit }: ExerciseProps) {
  const [text, setText] = useState(() => recall(draftKey, program ?? ""));
  const [extensions] = useState(() => [forFiles, hir, assistance("exercise.hir")]);
  const hasEditor = program !== null && method !== "passes";
  function edit(edited: string) {
    setText(edited);
    remember(draftKey, edited === program ? null : edited);
  }
  /** The editor's text goes to the session only if it is news, so that passes applied since are not undone. */
  async function check() {
    const sent = session.entries.value.findLast(
      ({ input, hasSucceeded }) => hasSucceeded && input.startsWith(":edit <<"),
    );
    const isNews = hasEditor && editInput(text) !== (sent?.input ?? editInput(program));
    if (!isNews || (await submit(editInput(text)))) await submit(":check");
  }
  return (
    <>
      <div class="goals">
        {goals.map((goal) => (
          <p>
            <b>Goal:</b> <Prose text={goalText(goal)} />
          </p>
        ))}
        <p>
          <Prose text={METHODS[method ?? "either"]} />
        </p>
      </div>
      {hasEditor ? (
        <Editor label="Your answer" text={text} onChange={edit} extensions={extensions} />
      ) : (
        program && <Listing text={program} />
      )}
      <p class="actions">
        <button class="primary" onClick={() => void check()}>
          Check
        </button>
        <button onClick={() => void submit(":hint")}>Hint</button>
        <button onClick={() => void submit(":solution")}>Solution</button>
        {hasEditor && text !== program && <button onClick={() => edit(program)}>Restore the program</button>}
      </p>
    </>
  );
}
