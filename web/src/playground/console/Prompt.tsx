// The REPL's prompt. Enter sends an input once it is complete, and the arrow keys recall earlier ones.
import { acceptCompletion, autocompletion, completionKeymap, type CompletionSource } from "@codemirror/autocomplete";
import { insertNewlineAndIndent } from "@codemirror/commands";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { recall, remember } from "../../common/store";
import { catalogue, engines } from "../../engine/engines";
import { builtInFiles } from "../../engine/examples";
import { Editor } from "../editor/Editor";
import { hir } from "../editor/hir";
import { ownFiles } from "../work/files";

/** The words that may follow this start of a command. */
function wordsAfter(start: string): string[] {
  const { commands, passes, views, lessons } = catalogue.value;
  const names = (items: { name: string }[]) => items.map(({ name }) => name);
  if (start === ":") return [...commands, ...names(passes)];
  if (/^:(apply|explain) /.test(start)) return names(passes);
  if (start === ":show ") return names(views);
  if (start.startsWith(":show ")) return ["--steps", "--dot", "--json"];
  if (start === ":learn ") return names(lessons);
  return /^:(load |in \S+=|rules\(|exec\(\S+ )$/.test(start) ? Object.keys({ ...ownFiles.value, ...builtInFiles }) : [];
}

const complete: CompletionSource = (context) => {
  const from = context.matchBefore(/[\w./-]*/)?.from ?? context.pos;
  const [start, typed] = [context.state.sliceDoc(0, from), context.state.sliceDoc(from, context.pos)];
  const words = wordsAfter(start).filter((word) => word.startsWith(typed) && word !== typed);
  return typed === "" && !context.explicit ? null : { from, options: words.map((label) => ({ label })), filter: false };
};

interface PromptProps {
  /** Where what has been typed is kept across a reload. */
  draftKey: string;
  version: number;
  /** The earlier inputs, oldest first. */
  history: string[];
  submit: (input: string) => void;
}

export function Prompt(props: PromptProps) {
  const { draftKey, version } = props;
  const [text, setText] = useState(() => recall(draftKey, ""));
  const [view, latest] = [useRef<EditorView | null>(null), useRef(props)];
  useLayoutEffect(() => {
    latest.current = props;
  });
  useLayoutEffect(() => remember(draftKey, text || null), [draftKey, text]);

  function replace(editor: EditorView, insert: string) {
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert },
      selection: { anchor: insert.length },
    });
  }
  function send(editor: EditorView): boolean {
    const typed = editor.state.doc.toString();
    const submitAll = (inputs: string[]) => inputs.filter((input) => input.trim()).forEach(latest.current.submit);
    // A command is one line, so the prompt can be ready for the next key without asking the engine.
    if (/^\s*:[^\n<]*$/.test(typed)) {
      replace(editor, "");
      submitAll([typed]);
      return true;
    }
    void engines.language.ask("split", { text: typed }).then(({ isIncomplete, inputs }) => {
      // Two empty lines end an input whatever it lacks, as in a terminal.
      if (isIncomplete && !/\n\s*\n\s*$/.test(typed)) return insertNewlineAndIndent(editor);
      const now = editor.state.doc.toString();
      replace(editor, now.startsWith(typed) ? now.slice(typed.length) : "");
      submitAll(inputs);
    }, console.warn);
    return true;
  }

  const [extensions] = useState(() => {
    /** How many inputs back the prompt shows, and what it held before. */
    let [back, held] = [0, ""];
    function step(editor: EditorView, by: 1 | -1): boolean {
      const { doc, selection } = editor.state;
      const { history } = latest.current;
      if (doc.lineAt(selection.main.head).number !== (by > 0 ? 1 : doc.lines)) return false;
      if (doc.toString() !== history.at(-back) || back === 0) [back, held] = [0, doc.toString()];
      if (back + by < 0 || back + by > history.length) return false;
      back += by;
      replace(editor, back === 0 ? held : (history.at(-back) ?? ""));
      return true;
    }
    return [
      // Tab takes a completion, so that Enter always sends what is written.
      autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
      keymap.of([
        { key: "Enter", run: send, shift: insertNewlineAndIndent },
        { key: "Tab", run: acceptCompletion },
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        { key: "ArrowUp", run: (editor) => step(editor, 1) },
        { key: "ArrowDown", run: (editor) => step(editor, -1) },
      ]),
      hir,
      EditorView.lineWrapping,
      placeholder("code, or a command such as :help"),
    ];
  });
  return (
    <div class="prompt">
      <span class="number-of-version">[{version}]&gt;</span>
      <Editor label="Input" text={text} onChange={setText} extensions={extensions} view={view} />
      <button onClick={() => view.current && send(view.current)}>Enter</button>
    </div>
  );
}
