"""Decorators that turn a function into a pass or an analysis, and the remarks that a pass makes."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from . import serving
from .json_form import Json
from .node import Node
from .program import Program
from .results import Remarks
from .statements import Function

#: For the label of each block, the set that each field of the view has.
Facts = Mapping[str, Mapping[str, Iterable[str | Node]]]

Whole = TypeVar("Whole", Program, Function)


@dataclass
class _Remark:
    message: str
    node: Node | None
    is_left_alone: bool


_remarks: ContextVar[list[_Remark]] = ContextVar("remarks")


def remark(message: str, node: Node | None = None) -> None:
    """Says what the pass did. `--why` and `:why` show the message, on the source of the node."""
    _remarks.get([]).append(_Remark(str(message), node, is_left_alone=False))


def left_alone(message: str, node: Node | None = None) -> None:
    """Says why the pass did not change a node."""
    _remarks.get([]).append(_Remark(str(message), node, is_left_alone=True))


class Pass:
    """End its file with `if __name__ == "__main__": my_pass.main()`, and `exec(python3 FILE)` applies it."""

    def __init__(self, change: Callable[[Program], Program | None]) -> None:
        self._change = change

    def __call__(self, program: Program) -> Program:
        """The program after the pass, checked by irlang. The pass works on a copy."""
        if not isinstance(program, Program):
            raise TypeError("a pass takes a Program; to share code between passes, put it in a plain function")
        return self._applied(program.checked())[0].checked()

    def why(self, program: Program) -> Remarks:
        """The remarks that the pass makes on the program, each with the start of its node."""
        messages, lines = [], []
        for each in self._applied(program.checked())[1]:
            messages.append(f"left alone: {each.message}" if each.is_left_alone else each.message)
            lines.append(messages[-1])
            if each.node is not None:
                lines.append("    " + str(each.node).partition("\n")[0])
        return Remarks("\n".join(lines) or "no remarks", messages)

    def main(self) -> None:
        serving.main(self._answer)

    def _applied(self, program: Program) -> tuple[Program, list[_Remark]]:
        remarks: list[_Remark] = []
        _remarks.set(remarks)
        return _result_or(program, self._change(program)), remarks

    def _answer(self, program: Program) -> Json:
        result, remarks = self._applied(program)
        written = [
            {"message": each.message, "at": getattr(each.node, "at", None), "left_alone": each.is_left_alone}
            for each in remarks
        ]
        return result.document() | {"remarks": written}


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
    return {label: {name: _strings(members) for name, members in fields.items()} for label, fields in facts.items()}


def _strings(members: Iterable[str | Node] | Node) -> list[str]:
    """A node stands for its text. A lone string is one member, and not a set of letters."""
    return [str(members)] if isinstance(members, (str, Node)) else sorted(map(str, members))
