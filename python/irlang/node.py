"""What every part of a program has in common."""

from typing import Any, ClassVar


class Node:
    """An expression, a statement, a basic block, a function or a program. `str` gives its .hir text."""

    __slots__ = ()

    #: The fields that hold other nodes, in the order in which those are evaluated.
    PARTS: ClassVar[tuple[str, ...]] = ()

    def __str__(self) -> str:
        # The printer needs every kind of node, so it cannot be imported before they are defined.
        from .printer import text_of

        return text_of(self)

    def _repr_pretty_(self, output: Any, _is_cycle: bool) -> None:
        output.text(str(self))

    def _repr_html_(self) -> str:
        from .markup import code

        return code(str(self))
