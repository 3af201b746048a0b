// The list of passes: add to it, edit a pass, move one, or take one out.
import { useRef, useState } from "preact/hooks";

import { useStore } from "../../common/store";
import { classes } from "../../common/words";
import { catalogue } from "../../engine/engines";
import type { Outcome } from "../../engine/protocol";
import { splitPasses } from "../work/works";

/** What a pass's usage has in place of an argument, as in `split(LOOP, FACTOR)`. */
const PLACEHOLDER = /\b(LOOP|FACTOR|LANES|BYTES|NAME=EXPR|FILE|CMD|RULE, \.\.\.)/;
const FIELD = { type: "text", autocapitalize: "off", autocomplete: "off", spellcheck: false } as const;

function AddPass({ add }: { add: (passes: string[]) => void }) {
  const { passes } = useStore(catalogue);
  const [text, setText] = useState("");
  const field = useRef<HTMLInputElement>(null);
  function submit(event: Event) {
    event.preventDefault();
    const blank = PLACEHOLDER.exec(text);
    if (blank || text.trim() === "") field.current?.focus();
    if (blank) return field.current?.setSelectionRange(blank.index, blank.index + blank[0].length);
    if (text.trim() !== "") add(splitPasses(text));
    setText("");
  }
  return (
    <form class="field" onSubmit={submit}>
      <input
        {...FIELD}
        ref={field}
        list="passes"
        aria-label="Add a pass"
        placeholder="Add a pass, such as gvn or tile(x, y, 8, 8)"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button>Add</button>
      <datalist id="passes">
        <option value="opt">The standard pipeline.</option>
        {passes.flatMap(({ usage, summary }) =>
          usage.map((form) => <option value={form}>{summary.replaceAll("`", "")}</option>),
        )}
      </datalist>
    </form>
  );
}

interface PipelineProps {
  passes: string[];
  setPasses: (passes: string[]) => void;
  /** As `setPasses`, for a list with more at its end. */
  extend: (passes: string[]) => void;
  outcome: Outcome | undefined;
  /** The step that the viewer shows. */
  step: string;
}

export function Pipeline({ passes, setPasses, extend, outcome, step }: PipelineProps) {
  const list = useRef<HTMLOListElement>(null);
  const shownPass = Number(step) > 0 ? outcome?.lastSteps.findIndex((last) => Number(step) <= last) : -1;

  function move(from: number, to: number, control: "earlier" | "later") {
    const [moved, other] = [passes[from], passes[to]];
    if (moved === undefined || other === undefined) return;
    setPasses(passes.with(to, moved).with(from, other));
    // The focus goes with the pass, so that the key can be pressed again.
    list.current?.children[to]?.querySelector<HTMLElement>(`.${control}`)?.focus();
  }
  function remove(position: number) {
    setPasses(passes.toSpliced(position, 1));
    if (position === passes.length - 1) list.current?.parentElement?.querySelector<HTMLElement>("form button")?.focus();
  }
  const item = (pass: string, position: number) => (
    <li class={classes("field", position === shownPass && "shown", position === outcome?.refusal?.pass && "refused")}>
      <input
        {...FIELD}
        aria-label={`Pass ${position + 1}`}
        value={pass}
        onInput={({ currentTarget }) => setPasses(passes.with(position, currentTarget.value))}
      />
      <span class="group">
        <button
          class="earlier"
          aria-label={`Move ${pass} up`}
          aria-disabled={position === 0}
          onClick={() => move(position, position - 1, "earlier")}
        >
          ↑
        </button>
        <button
          class="later"
          aria-label={`Move ${pass} down`}
          aria-disabled={position === passes.length - 1}
          onClick={() => move(position, position + 1, "later")}
        >
          ↓
        </button>
        <button aria-label={`Remove ${pass}`} onClick={() => remove(position)}>
          ✕
        </button>
      </span>
    </li>
  );
  return (
    <>
      <h2>Passes</h2>
      <div class="pipeline">
        <ol ref={list}>{passes.map(item)}</ol>
        <AddPass add={(added) => extend([...passes, ...added])} />
      </div>
    </>
  );
}
