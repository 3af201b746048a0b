// Code and prose. Every string becomes a text node, so nothing that a user wrote can become markup.
import type { ComponentChild } from "preact";

import { type Piece, pieces } from "./highlight";

/** Positions in a JavaScript string. */
export type Range = [start: number, end: number];

interface CodeProps {
  text: string;
  /** The parts that stand out, in order. */
  marks?: Range[];
  /** Colour takes an element for each token, which a very long listing cannot afford. */
  isPlain?: boolean;
}

export function Code({ text, marks = [], isPlain = false }: CodeProps) {
  const tokens: Piece[] = isPlain ? [{ start: 0, end: text.length, kind: null }] : pieces(text);
  function coloured(from: number, to: number): ComponentChild[] {
    const within = tokens.filter(({ start, end }) => start < to && from < end);
    return within.map(({ start, end, kind }) => {
      const part = text.slice(Math.max(start, from), Math.min(end, to));
      return kind ? <span class={kind}>{part}</span> : part;
    });
  }
  const parts: ComponentChild[] = [];
  let position = 0;
  for (const [start, end] of marks) {
    parts.push(coloured(position, start), <mark>{coloured(start, end)}</mark>);
    position = end;
  }
  return (
    <span class="text">
      {parts}
      {coloured(position, text.length)}
    </span>
  );
}

/** A sentence whose backquoted parts are code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, position) => (position % 2 === 1 ? <code>{part}</code> : part))}</>;
}

export function Quiet({ text }: { text: string }) {
  return (
    <p class="quiet">
      <Prose text={text} />
    </p>
  );
}

/** The engine counts bytes of UTF-8. This is the position in the string that comes after so many. */
export function afterBytes(text: string, bytes: number): number {
  return new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes))).read;
}
