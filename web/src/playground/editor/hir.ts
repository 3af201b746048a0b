// .hir text for CodeMirror: its colours and its indentation.
import { indentService, StreamLanguage } from "@codemirror/language";
import { tags } from "@lezer/highlight";

import { tokenAt } from "../../common/highlight";

const INDENT = 2;

const language = StreamLanguage.define({
  token(stream) {
    const [end, kind] = tokenAt(stream.string, stream.pos);
    stream.pos = end;
    return kind;
  },
  tokenTable: { target: tags.labelName },
  languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/, wordChars: "_.$" },
});

/** A line goes in after a `{` or a label, and out if it starts with a `}`. */
const indentation = indentService.of((context, position) => {
  const line = context.lineAt(position);
  if (line.from === 0 && context.simulatedBreak === null) return 0;
  const above = context.lineAt(context.simulatedBreak === position ? position : Math.max(0, line.from - 1), -1);
  const opens = /[{:]\s*(\/\/.*)?$/.test(above.text) && !/^\s*\/\//.test(above.text);
  const closes = /^\s*\}/.test(context.textAfterPos(position));
  return Math.max(0, above.text.search(/\S|$/) + (opens ? INDENT : 0) - (closes ? INDENT : 0));
});

export const hir = [language, indentation];
