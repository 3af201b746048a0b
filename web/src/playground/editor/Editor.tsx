// CodeMirror as a component.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The classes are those of `base.css`, so an editor has the colours of a diff. */
const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "keyword" },
  { tag: [tags.typeName, tags.className], class: "type" },
  { tag: [tags.number, tags.bool, tags.null], class: "number" },
  { tag: tags.string, class: "string" },
  { tag: tags.comment, class: "comment" },
  { tag: [tags.labelName, tags.function(tags.definition(tags.variableName))], class: "target" },
]);

const basics = [
  history(),
  indentOnInput(),
  bracketMatching(),
  highlightSpecialChars(),
  syntaxHighlighting(colours),
  keymap.of([...defaultKeymap, ...historyKeymap]),
];

/** What an editor of a whole file has, and a prompt does not. */
export const forFiles = [
  lineNumbers(),
  highlightActiveLineGutter(),
  closeBrackets(),
  keymap.of([...closeBracketsKeymap, ...searchKeymap]),
];

/** Marks a change that came from the `text` property, and so need not be reported back. */
const fromOutside = Annotation.define<boolean>();

interface EditorProps {
  label: string;
  text: string;
  onChange: (text: string) => void;
  /** Read once, when the editor is made. */
  extensions: Extension;
  view?: RefObject<EditorView | null>;
}

export function Editor(props: EditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
  });

  useLayoutEffect(() => {
    const { label, text, extensions, view: sharedView } = latest.current;
    const report = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(fromOutside)))
        latest.current.onChange(state.doc.toString());
    });
    const made = new EditorView({
      parent: parent.current ?? undefined,
      doc: text,
      extensions: [extensions, basics, report, EditorView.contentAttributes.of({ "aria-label": label })],
    });
    view.current = made;
    if (sharedView) sharedView.current = made;
    return () => made.destroy();
  }, []);

  const { text } = props;
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === text) return;
    view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text }, annotations: fromOutside.of(true) });
  }, [text]);

  return <div class="editor" ref={parent} />;
}
