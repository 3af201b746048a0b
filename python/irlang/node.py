"""What every part of a program has in common."""

from typing import Any, ClassVar


class Node:
    """An expression, a statement, a basic block, a function or a program. `str` gives its .hir text."""

    __slots__ = ()

    #: The fields that hold other nodes, in the order in which those are evaluated.
    PARTS: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        """Refuses a wrong kind of field here, where the traceback shows the line that built the node."""
        for field in ("name", "buffer", "label"):
            if not isinstance(value := getattr(self, field, ""), str):
                raise TypeError(f"the `{field}` of {type(self).__name__} is a string, and not {value!r}")
        for part in self.PARTS:
            value = getattr(self, part)
            items = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else [value]
            if value is not None and not all(isinstance(item, Node) for item in items):
                raise TypeError(
                    f"the `{part}` of {type(self).__name__} takes nodes, and not {value!r}; "
                    "a number is Const(1), and a variable Name('x')"
                )

    def __str__(self) -> str:
        # The printer needs every kind of node, so it cannot be imported before they are defined.
        from .printer import text_of

        return text_of(self)

    def _repr_pretty_(self, output: Any, _is_cycle: bool) -> None:
        output.text(str(self))

    def _repr_html_(self) -> str:
        from .markup import code

        return code(str(self))
