// The field that searches a diff.
import { useRef } from "preact/hooks";

import { useKeys } from "../../common/hooks";
import { grouped } from "../../common/words";

interface SearchProps {
  query: string;
  search: (query: string) => void;
  /** The position of the present match, and how many there are. */
  match: number;
  matches: number;
  move: (by: 1 | -1) => void;
}

export function Search({ query, search, match, matches, move }: SearchProps) {
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.focus() });
  return (
    <span class="search" role="search">
      {query !== "" && (
        <>
          <output>{matches === 0 ? "not found" : `${grouped(match + 1)} of ${grouped(matches)}`}</output>
          <button aria-label="Previous match" onClick={() => move(-1)}>
            ↑
          </button>
          <button aria-label="Next match" onClick={() => move(1)}>
            ↓
          </button>
        </>
      )}
      <input
        ref={field}
        type="search"
        aria-label="Search the code and remarks"
        placeholder="Search  /"
        autocapitalize="off"
        value={query}
        onInput={({ currentTarget }) => search(currentTarget.value)}
        onKeyDown={({ key, shiftKey }) => key === "Enter" && move(shiftKey ? -1 : 1)}
      />
    </span>
  );
}
