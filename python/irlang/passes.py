"""Decorators that turn a function into a pass or an analysis, and the remarks that a pass makes."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import TypeVar

from . import serving
from .json_form import Json
from .node import Node
from .program import Program
from .statements import Function

#: For the label of each block, the set that each field of the view has.
Facts = Mapping[str, Mapping[str, Iterable[str]]]

Whole = TypeVar("Whole", Program, Function)

_remarks: ContextVar[list[Json]] = ContextVar("remarks")


def remark(message: str, node: Node | None = None) -> None:
    """Says what the pass did. `--why` and `:why` show the message, on the source of the node."""
    _remarks.get([]).append({"message": str(message), "at": getattr(node, "at", None)})


def left_alone(message: str, node: Node | None = None) -> None:
    """Says why the pass did not change a node."""
    _remarks.get([]).append({"message": str(message), "at": getattr(node, "at", None), "left_alone": True})


class Pass:
    """End its file with `if __name__ == "__main__": my_pass.main()`, and `exec(python3 FILE)` applies it."""

    def __init__(self, change: Callable[[Program], Program | None]) -> None:
        self._change = change

    def __call__(self, program: Program) -> Program:
        """The program after the pass, checked by irlang. The pass works on a copy."""
        if not isinstance(program, Program):
            raise TypeError("a pass takes a Program; to share code between passes, put it in a plain function")
        return self._changed(program.checked()).checked()

    def main(self) -> None:
        serving.main(self._answer)

    def _changed(self, program: Program) -> Program:
        return _result_or(program, self._change(program))

    def _answer(self, program: Program) -> Json:
        remarks: list[Json] = []
        _remarks.set(remarks)
        return self._changed(program).document() | {"remarks": remarks}


def program_pass(change: Callable[[Program], Program | None]) -> Pass:
    """For a pass that sees all the functions. It changes the program in place, or returns another."""
    return Pass(change)


def function_pass(change: Callable[[Function], Function | None]) -> Pass:
    """For a pass that takes one function at a time. It changes the function in place, or returns another."""

    def change_each(program: Program) -> None:
        program.functions = [_result_or(function, change(function)) for function in program.functions]

    return Pass(change_each)


def _result_or(given: Whole, result: Whole | None) -> Whole:
    if result is not None and not isinstance(result, type(given)):
        raise TypeError(f"the pass must return a {type(given).__name__} or None, and not a {type(result).__name__}")
    return given if result is None else result


class Analysis:
    """End its file as a pass's, and `irlang test --analysis VIEW --with 'python3 FILE'` checks it."""

    def __init__(self, analyse: Callable[[Function], Facts]) -> None:
        self._analyse = analyse

    def __call__(self, function: Function) -> Facts:
        return self._analyse(function)

    def main(self) -> None:
        serving.main(self._answer)

    def _answer(self, program: Program) -> Json:
        return {function.name: _as_lists(self._analyse(function)) for function in program.functions}


def analysis(analyse: Callable[[Function], Facts]) -> Analysis:
    """For an analysis of a function in block form, which returns `{label: {field: strings}}`."""
    return Analysis(analyse)


def _as_lists(facts: Facts) -> Json:
    if not isinstance(facts, Mapping) or not all(isinstance(fields, Mapping) for fields in facts.values()):
        raise TypeError(f"an analysis must return {{label: {{field: strings}}}}, and not {facts!r:.200}")
    # A lone string is one member, and not a set of letters.
    return {
        label: {name: [members] if isinstance(members, str) else sorted(members) for name, members in fields.items()}
        for label, fields in facts.items()
    }
