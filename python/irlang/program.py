"""Whole programs, and what irlang can do with them: read, optimise, run, compare and analyse."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import engine, json_form, running
from .node import Node
from .results import Diff, Remarks, Verdict, View
from .statements import Function, Stmt

if TYPE_CHECKING:
    from .passes import Pass


@dataclass(eq=False, slots=True)
class Program(Node):
    """Its methods give new programs and results, and leave it as it is. Two are equal if their text is."""

    functions: list[Function]
    #: The comments after the last function.
    comments: list[Stmt] = field(default_factory=list, kw_only=True, repr=False)
    PARTS = ("functions",)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and str(self) == str(other)

    def function(self, name: str | None = None) -> Function:
        """The function with this name. With none it is the entry: `main`, or else the last."""
        by_name = {function.name: function for function in self.functions}
        if name is None and self.functions:
            return by_name.get("main", self.functions[-1])
        if name not in by_name:
            raise engine.Error(f"there is no function `{name or 'main'}`; the program has {list(by_name)}")
        return by_name[name]

    def apply(self, *passes: "str | Pass") -> "Program":
        """The program after some passes: lists such as "cse,licm" or "opt", and passes written in Python."""
        program = self
        for each in passes:
            if isinstance(each, str):
                program = Program.from_json(engine.ask("apply", program=program.to_json(), passes=each)["program"])
            else:
                program = _as_pass(each)(program)
        return program

    def why(self, passes: "str | Pass") -> Remarks:
        """What the passes would do to the program and leave alone, with their reasons."""
        if not isinstance(passes, str):
            return _as_pass(passes).why(self)
        return Remarks(**engine.ask("why", program=self.to_json(), passes=passes))

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        /,
        *,
        entry: str | None = None,
        max_steps: int | None = None,
        **named: Any,
    ) -> running.Run:
        """Runs it in the interpreter. A fault or a failed assertion raises `Error`.

        Give each input by name, or in the mapping if its name is no Python name. A buffer takes a NumPy array, whose
        shape is the extents reversed; a list; the path of a file; or a recipe such as "random:64x64". An `out` buffer
        needs nothing if its extents follow from the others, and else takes its shape as a tuple.
        """
        if inputs is not None and not isinstance(inputs, Mapping):
            raise TypeError("give each input by its name, as in run(a=array, n=3)")
        return running.run(self.to_json(), self.function(entry), {**(inputs or {}), **named}, max_steps)

    def show(self, view: str, function: str | None = None) -> View:
        """What an analysis finds, as with `irlang show`. In a notebook, a graph such as "cfg" or "dom" is drawn."""
        return View(**engine.ask("show", program=self.to_json(), view=view, function=function))

    def checked(self) -> "Program":
        """A copy that irlang has checked, in which every expression has its type."""
        return self.apply("")

    def document(self) -> json_form.Json:
        """The JSON form's outermost object, which still has nodes in it."""
        return {"format": "irlang", "version": 1, "functions": self.functions, "comments": self.comments}

    def to_json(self) -> str:
        """The JSON form."""
        return json_form.write(self.document())

    @staticmethod
    def from_json(text: str | bytes) -> "Program":
        """The program in JSON that irlang has written. For any other text, use `parse`."""
        document = json_form.read(text)
        return Program(document["functions"], comments=document.get("comments", []))


def _as_pass(candidate: "Pass") -> "Pass":
    if not hasattr(candidate, "why"):
        raise TypeError(f"{candidate!r} is not a pass; put @function_pass or @program_pass above it")
    return candidate


def parse(text: str) -> Program:
    """Reads and checks .hir text, the JSON form or a Halide dump. Raises `Error` if it is not a valid program."""
    return _loaded(engine.ask("parse", name="<text>", text=text))


def load(
    path: str | os.PathLike[str],
    types: Mapping[str, str] | None = None,
    *,
    mins: Mapping[str, Sequence[int]] | None = None,
    loop_bounds: str | None = None,
    constants: str | os.PathLike[str] | None = None,
    stage: str | int | None = None,
) -> Program:
    """Reads and checks a file. The other arguments are for a Halide dump, and mean what the flags of those names do."""
    flags = [("type", f"{name}={element}") for name, element in (types or {}).items()]
    flags += [("min", f"{name}={','.join(map(str, first))}") for name, first in (mins or {}).items()]
    for flag, value in [("loop-bounds", loop_bounds), ("constants", constants), ("stage", stage)]:
        if value is not None:
            flags.append((flag, str(value)))
    paths = [path] if constants is None or constants == "printed" else [path, constants]
    files = {os.fspath(each): running.file_bytes(each) for each in paths}
    return _loaded(engine.ask("load", name=os.fspath(path), files=files, flags=flags))


def _loaded(answer: json_form.Json) -> Program:
    if answer["warnings"]:
        warnings.warn(answer["warnings"], stacklevel=3)
    return Program.from_json(answer["program"])


def diff(before: Program, after: Program) -> Diff:
    return Diff(**engine.ask("diff", before=before.to_json(), after=after.to_json()))


def equiv(first: Program, second: Program, *, prove: bool = False, seed: int = 0) -> Verdict:
    """Whether the second program keeps the behaviour of the first, as `irlang equiv` says. A proof needs z3."""
    return Verdict(**engine.ask("equiv", first=first.to_json(), second=second.to_json(), prove=prove, seed=seed))
