// The lines of all the sources as one list, and the way between lines and spans.
import { afterBytes, type Range } from "../common/Text";
import { at, type Report, type Span } from "./data";

export interface SourceLine {
  file: string;
  /** From 1, within its file. */
  number: number;
  text: string;
  offset: number;
}

export class SourceLines {
  readonly all: SourceLine[];
  readonly hasSeveralFiles: boolean;

  constructor({ source, texts }: Report) {
    this.hasSeveralFiles = source.length > 1;
    this.all = source.flatMap(({ name, lines }) =>
      lines.map(([text, offset], position) => ({ file: name, number: position + 1, text: at(texts, text), offset })),
    );
  }

  /** The position of the line that holds this offset. */
  lineAt(offset: number): number {
    let [low, high] = [0, this.all.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (at(this.all, middle).offset <= offset) low = middle;
      else high = middle;
    }
    return low;
  }

  spanOf(line: number): Span {
    const { offset, text } = at(this.all, line);
    return [offset, offset + new TextEncoder().encode(text).length];
  }

  /** "line 14", with the file if it is not the first. */
  nameOf(line: number): string {
    const { file, number } = at(this.all, line);
    return number === line + 1 ? `line ${number}` : `${file}:${number}`;
  }

  /** For each line that the spans touch, the part from the first of them to the last. */
  partsOf(spans: Span[]): Map<number, Range> {
    const parts = new Map<number, Range>();
    for (const [start, end] of this.all.length > 0 ? spans : []) {
      for (let line = this.lineAt(start); start < end && line <= this.lineAt(end - 1); line++) {
        const { text, offset } = at(this.all, line);
        const [from, to] = [afterBytes(text, start - offset), afterBytes(text, end - offset)];
        const [earlierFrom, earlierTo] = parts.get(line) ?? [from, to];
        parts.set(line, [Math.max(text.search(/\S|$/), Math.min(from, earlierFrom)), Math.max(to, earlierTo)]);
      }
    }
    return parts;
  }
}
