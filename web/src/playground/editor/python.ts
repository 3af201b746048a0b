// Python for CodeMirror. It is fetched when a script is first shown.
import { autocompletion } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";
import { keymap } from "@codemirror/view";

export default [python(), indentUnit.of("    "), autocompletion({ icons: false }), keymap.of([indentWithTab])];
