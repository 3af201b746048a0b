// The language server's diagnostics, hover and completion, in CodeMirror.
import { autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { type Diagnostic, linter, lintKeymap } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { activateHover, type EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import { type ComponentChild, render } from "preact";

import { Code, Prose } from "../../common/Text";
import { engines } from "../../engine/engines";
import type { Position, Problem, TextRange } from "../../engine/protocol";

const LINT_DELAY_MS = 250;

function positionAt(doc: Text, offset: number): Position {
  const line = doc.lineAt(offset);
  return { line: line.number - 1, character: offset - line.from };
}

function offsetsOf(doc: Text, { start, end }: TextRange): { from: number; to: number } {
  const offset = ({ line, character }: Position) =>
    line < doc.lines ? Math.min(doc.line(line + 1).from + character, doc.line(line + 1).to) : doc.length;
  return { from: offset(start), to: offset(end) };
}

function tip(code: string, ...sentences: (string | null)[]): HTMLElement {
  const paragraph = (text: string | null): ComponentChild =>
    text && (
      <p>
        <Prose text={text} />
      </p>
    );
  const element = document.createElement("div");
  render(
    <div class="tip">
      {code && (
        <pre>
          <Code text={code} />
        </pre>
      )}
      {sentences.map(paragraph)}
    </div>,
    element,
  );
  return element;
}

function diagnosticOf(doc: Text, { range, severity, code, message, label, notes, help, fix }: Problem): Diagnostic {
  function apply(view: EditorView) {
    if (fix && view.state.doc === doc)
      view.dispatch({ changes: { ...offsetsOf(doc, fix.edit.range), insert: fix.edit.text } });
  }
  return {
    ...offsetsOf(doc, range),
    severity,
    message,
    source: code ?? undefined,
    renderMessage: () => tip("", message, label, ...notes, help),
    actions: fix ? [{ name: fix.title.replaceAll("`", ""), apply }] : [],
  };
}

/** For the file with this name, whose extension says whether it is a Halide dump. A stopped engine has nothing to say. */
export function assistance(name: string): Extension {
  const about = (doc: Text, offset = 0) => ({ name, text: doc.toString(), position: positionAt(doc, offset) });

  async function diagnose({ state: { doc } }: EditorView): Promise<Diagnostic[]> {
    const problems = await engines.language.ask("problems", about(doc)).catch(() => []);
    return problems.map((problem) => diagnosticOf(doc, problem));
  }

  async function tooltipAt({ state: { doc } }: EditorView, offset: number): Promise<Tooltip | null> {
    const found = await engines.language.ask("hover", about(doc, offset)).catch(() => null);
    if (!found) return null;
    const { from, to } = offsetsOf(doc, found.range);
    return { pos: from, end: to, create: () => ({ dom: tip(found.code, found.text) }) };
  }
  // CodeMirror gives up a tooltip that it is waiting for at any update, so the one that a key asks for is made first.
  let ready: Tooltip | null = null;
  const hover = hoverTooltip((view, offset) => ready ?? tooltipAt(view, offset), { hideOnChange: true });
  function hoverAtCursor(view: EditorView): boolean {
    const { doc, selection } = view.state;
    void tooltipAt(view, selection.main.head).then((tooltip) => {
      if (!tooltip || view.state.doc !== doc) return;
      ready = tooltip;
      activateHover(view, tooltip.pos, 1, { until: (change) => change.docChanged || change.selection !== undefined });
      ready = null;
    });
    return true;
  }

  const complete: CompletionSource = async (context) => {
    if (!context.explicit && !context.matchBefore(/(?<![\w.$])[\p{L}_][\w.$]*/u)) return null;
    const { doc } = context.state;
    const found = await engines.language.ask("completions", about(doc, context.pos)).catch(() => null);
    if (!found) return null;
    const options = found.items.map(({ label, detail, meaning }) => ({
      label,
      detail: detail.startsWith(label) ? detail.slice(label.length) : detail,
      info: meaning ? () => tip("", meaning) : undefined,
    }));
    return { ...offsetsOf(doc, found.range), options, filter: false };
  };

  return [
    linter(diagnose, { delay: LINT_DELAY_MS }),
    hover,
    autocompletion({ override: [complete], icons: false }),
    keymap.of([...lintKeymap, { key: "F1", run: hoverAtCursor }]),
  ];
}
