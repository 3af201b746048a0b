// What a pass did to a line, or why it left it alone.
import { Prose } from "../../common/Text";
import { count } from "../../common/words";
import type { Remark, Span } from "../data";
import type { SourceLines } from "../SourceLines";

const MOST_REMARKS = 3;
const MOST_PLACES = 4;

interface RemarksProps {
  remarks: Remark[];
  source: SourceLines;
  point: (spans: Span[]) => void;
}

export function Remarks({ remarks, source, point }: RemarksProps) {
  const box = ({ isDone, message, labels, notes }: Remark) => (
    <div class={`remark ${isDone ? "done" : "left"}`}>
      <span class="what" onMouseEnter={() => point(labels.map(([start, end]) => [start, end]))}>
        <Prose text={message} />
      </span>
      {labels.slice(0, MOST_PLACES).map(([start, end, text]) => (
        <span class="place" onMouseEnter={() => point([[start, end]])}>
          <b>{source.all.length > 0 && source.nameOf(source.lineAt(start))}</b> <Prose text={text} />
        </span>
      ))}
      {labels.length > MOST_PLACES && <span class="place">and {labels.length - MOST_PLACES} more</span>}
      {notes.map((note) => (
        <div class="note">
          <Prose text={note} />
        </div>
      ))}
    </div>
  );
  if (remarks.length === 0) return null;
  const shown = remarks.length > MOST_REMARKS + 1 ? MOST_REMARKS : remarks.length;
  return (
    <div class="remarks">
      {remarks.slice(0, shown).map(box)}
      {shown < remarks.length && (
        <details>
          <summary>{count(remarks.length - shown, "more remark")}</summary>
          {remarks.slice(shown).map(box)}
        </details>
      )}
    </div>
  );
}
