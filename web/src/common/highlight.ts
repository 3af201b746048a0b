// Cuts .hir text into tokens to colour. The editor, the diffs and the graphs all use it.

export type TokenKind = "comment" | "string" | "number" | "keyword" | "type" | "target";

const KEYWORDS = new Set(
  `allocate assert attr break consume continue else for free func goto gpu_block gpu_lane gpu_thread if in let new out
   parallel phi predicate produce reinterpret release return unrolled var vectorized while`.split(/\s+/),
);
const CONSTANT = /^(true|false|null|inff?|nanf?)$/;
const TYPE = /^(bool|ref|(uint1|u?int(8|16|32|64)|float(32|64))(x\d+)?)$/;
const TOKEN =
  /(\/\/.*)|("(?:\\.|[^"\\\n])*"?)|(0x[\da-f]+|\d+(?:\.\d*)?(?:e[+-]?\d+)?f?)|([\p{L}_][\p{L}\d_.$]*)|[^]/iuy;

/** The token that starts at this position: where it ends, and its kind if it has a colour. */
export function tokenAt(text: string, start: number): [end: number, kind: TokenKind | null] {
  TOKEN.lastIndex = start;
  const [whole = " ", comment, string, number, word] = TOKEN.exec(text) ?? [];
  const end = start + whole.length;
  if (comment) return [end, "comment"];
  if (string) return [end, "string"];
  if (number) return [end, "number"];
  if (!word) return [end, null];
  const isLabel = text[end] === ":" && (start === 0 || text[start - 1] === "\n");
  if (isLabel || text.endsWith("goto ", start)) return [end, "target"];
  if (KEYWORDS.has(word)) return [end, "keyword"];
  if (CONSTANT.test(word)) return [end, "number"];
  return [end, TYPE.test(word) ? "type" : null];
}

export interface Piece {
  start: number;
  end: number;
  kind: TokenKind | null;
}

/** The whole text, as tokens that have a colour and the stretches between them. */
export function pieces(text: string): Piece[] {
  const all: Piece[] = [];
  for (let start = 0; start < text.length;) {
    const [end, kind] = tokenAt(text, start);
    const last = all.at(-1);
    if (last && last.kind === kind) last.end = end;
    else all.push({ start, end, kind });
    start = end;
  }
  return all;
}
