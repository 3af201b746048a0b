"""What irlang answers. Each result prints as the command line shows it, and draws itself in a notebook."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from . import markup


@dataclass(repr=False)
class _Shown:
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        return markup.plain(self.text)


@dataclass(repr=False)
class Diff(_Shown):
    """It is true if the programs differ."""

    hunks: list[dict[str, Any]]

    def __bool__(self) -> bool:
        return bool(self.hunks)

    def _repr_html_(self) -> str:
        return markup.diff(self.hunks) if self.hunks else markup.plain(self.text)


@dataclass(repr=False)
class Remarks(_Shown):
    messages: list[str]


@dataclass(repr=False)
class Verdict(_Shown):
    """It is true if no difference was found. "tested" is no proof, and the text says what was left out."""

    #: "proved", "tested", "different" or "unknown".
    outcome: str

    def __bool__(self) -> bool:
        return self.outcome in ("proved", "tested")


@dataclass(repr=False)
class View(_Shown):
    #: The graphs for Graphviz.
    dot: str
    #: Each graph as an SVG image.
    figures: list[str]
    #: Whether the figures say all that the text does.
    is_complete: bool

    def _repr_html_(self) -> str:
        return markup.figures(self.figures) + ("" if self.is_complete else markup.plain(self.text))


class Counters(Mapping[str, int]):
    """What a run cost, as `counters["ops"]` or `counters.ops`."""

    def __init__(self, counts: Mapping[str, int], before: Mapping[str, int] | None = None) -> None:
        self._counts, self._before = dict(counts), before

    def since(self, before: Mapping[str, int]) -> "Counters":
        """The same counters, shown beside those of an earlier run."""
        return Counters(self, before)

    def __getitem__(self, name: str) -> int:
        return self._counts[name]

    def __getattr__(self, name: str) -> int:
        if name.startswith("_") or name not in self._counts:
            raise AttributeError(f"there is no counter `{name}`")
        return self._counts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def _rows(self) -> list[list[str]]:
        """A heading, and a row for each counter. Only block form counts `instructions`, so a 0 there means nothing."""
        runs = [self] if self._before is None else [self._before, self]
        rows = [["", "count"] if self._before is None else ["", "before", "after", "change"]]
        for name in self:
            counts = [run[name] for run in runs]
            if name != "instructions" or all(counts):
                rows.append([name, *(f"{count:,}" for count in counts)])
                if len(counts) == 2:
                    rows[-1].append(f"{counts[1] / counts[0] - 1:+.1%}" if 0 != counts[0] != counts[1] else "")
        return rows

    def __repr__(self) -> str:
        lines = (name.ljust(13) + "".join(cell.rjust(15) for cell in cells) for name, *cells in self._rows())
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        return markup.table(self._rows())
