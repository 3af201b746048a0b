// Text with a terminal's colour codes, as the engine writes errors and the REPL's replies.
import { classes } from "../common/words";

const ESCAPE = "\x1b[";
const COLOURS = ["grey", "red", "green", "yellow", "blue", "magenta", "cyan", "grey"];
const EFFECTS: Record<number, string | undefined> = { 1: "bold", 2: "dim", 4: "underline", 7: "reverse" };

interface Style {
  colour?: string;
  effects: string[];
}

/** The style after one "select graphic rendition" sequence, whose numbers these are. */
function restyled(style: Style, [code = 0, ...rest]: number[]): Style {
  const effect = EFFECTS[code];
  if (code === 0) style = { effects: [] };
  else if (effect) style = { ...style, effects: [...style.effects, effect] };
  else if (code === 38) style = { ...style, colour: COLOURS[rest.splice(0, 2)[1] ?? 0] ?? "grey" };
  else if (code >= 30 && code % 60 >= 30 && code % 60 <= 39) style = { ...style, colour: COLOURS[code % 10] };
  return rest.length > 0 ? restyled(style, rest) : style;
}

export function Terminal({ text }: { text: string }) {
  let style: Style = { effects: [] };
  function draw(line: string) {
    const [first = "", ...others] = line.split(ESCAPE);
    const span = (words: string) => words && <span class={classes(style.colour, ...style.effects)}>{words}</span>;
    const parts = [span(first)];
    for (const other of others) {
      const [sequence = "", codes] = /^([\d;]{0,40})m/.exec(other) ?? [];
      if (codes !== undefined) style = restyled(style, codes.split(";").map(Number));
      parts.push(span(other.slice(sequence.length)));
    }
    // A diagnostic's source line and the marks under it must not wrap, or they would no longer line up.
    const isDrawn = /[│┆╭]/.test(line) && !line.includes("╰");
    return (
      <div class={isDrawn ? "drawn" : undefined}>
        {parts}
        {line === "" && <br />}
      </div>
    );
  }
  return <pre class="terminal pans">{text.trimEnd().split("\n").map(draw)}</pre>;
}
