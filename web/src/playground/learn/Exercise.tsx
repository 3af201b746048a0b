// An exercise: its goals, an editor if it may be done by hand, and the buttons that mark it and help with it.
import { useState } from "preact/hooks";

import { type Store, useStore } from "../../common/store";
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
  either: "Edit the program here, or apply passes at the prompt, or both.",
};

function goalText({ counter, start, most }: Goal): string {
  return `Bring \`${counter}\` from ${grouped(start)} to ${grouped(most)}${most === 0 ? "" : " or less"}.`;
}

/** The input that gives the session the editor's text, unless it has that already. */
export function unsentEdit(session: Session, answer: string | null, program: string): string | null {
  const sent = session.entries.value.findLast(
    ({ input, hasSucceeded }) => hasSucceeded && input.startsWith(":edit <<"),
  );
  const edit = editInput(answer ?? program);
  return answer !== null && edit !== (sent?.input ?? editInput(program)) ? edit : null;
}

interface ExerciseProps {
  task: Task;
  program: string | null;
  /** What the editor holds, or `null` if it has never been touched. */
  answer: Store<string | null>;
  submit: (input: string) => void;
}

export function Exercise({ task: { goals, method }, program, answer, submit }: ExerciseProps) {
  const text = useStore(answer) ?? program ?? "";
  const [extensions] = useState(() => [forFiles, hir, assistance("exercise.hir")]);
  const hasEditor = program !== null && method !== "passes";
  const edit = (edited: string) => (answer.value = edited);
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
        <button class="primary" onClick={() => submit(":check")}>
          Check
        </button>
        <button onClick={() => submit(":hint")}>Hint</button>
        <button onClick={() => submit(":solution")}>Solution</button>
        {hasEditor && text !== program && <button onClick={() => edit(program)}>Restore the program</button>}
      </p>
    </>
  );
}
