"""Expressions are values: they never change, two that are written alike are equal, and they can be keys of a dict.

An expression that irlang gave you has a `type`, such as "int32" or "float32x4". One that you build needs a type only
where its class asks for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .node import Node


def _operator(op: str) -> Callable[["Expr", "Expr | float"], "Binary"]:
    return lambda left, right: Binary(op, left, _like(left, right), left.type)


def _reflected(op: str) -> Callable[["Expr", float], "Binary"]:
    return lambda right, left: Binary(op, _like(right, left), right, right.type)


def _like(other: "Expr", operand: "Expr | float") -> "Expr":
    """A Python number becomes a constant of the other operand's type."""
    if isinstance(operand, Expr):
        return operand
    return Const(float(operand) if (other.type or "").startswith("float") else operand, other.type)


@dataclass(frozen=True)
class Expr(Node):
    """Python's arithmetic operators build expressions, so `Name("x")*2 + 1` is `x*2 + 1`."""

    #: Stands for the place in the source, at which faults and remarks point.
    at: int | None = field(default=None, kw_only=True, compare=False, repr=False)

    if TYPE_CHECKING:

        @property
        def type(self) -> str | None: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        for part in self.PARTS:
            # With a list in it, the expression could not be hashed.
            if isinstance(operands := getattr(self, part), list):
                object.__setattr__(self, part, tuple(operands))

    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected("/")
    __mod__, __rmod__ = _operator("%"), _reflected("%")
    __lshift__, __rlshift__ = _operator("<<"), _reflected("<<")
    __rshift__, __rrshift__ = _operator(">>"), _reflected(">>")
    __and__, __rand__ = _operator("&"), _reflected("&")
    __or__, __ror__ = _operator("|"), _reflected("|")
    __xor__, __rxor__ = _operator("^"), _reflected("^")

    def __neg__(self) -> "Unary":
        return Unary("-", self, self.type)


@dataclass(frozen=True, eq=False)
class Const(Expr):
    """A number, a bool, or None for null. With no type it takes that of its place; with a vector's, it fills every lane."""

    value: int | float | None
    type: str | None = None
    hex: bool = field(default=False, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if (as_python := getattr(self.value, "item", None)) is not None:
            # It is one of NumPy's numbers.
            object.__setattr__(self, "value", as_python())
        if not isinstance(self.value, (int, float, type(None))):
            raise TypeError(f"the `value` of Const is a number, a bool or None, and not {self.value!r}")

    # To Python, 0.0 equals -0.0 and a NaN differs from itself. A pass that went by that would miscompile.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and (repr(self.value), self.type) == (repr(other.value), other.type)

    def __hash__(self) -> int:
        return hash((repr(self.value), self.type))


@dataclass(frozen=True)
class Name(Expr):
    """The value of a variable, or a reference to a buffer."""

    name: str
    type: str | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Unary(Expr):
    """`op` is "-", "!" or "~"."""

    op: str
    operand: Expr
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("operand",)


@dataclass(frozen=True)
class Binary(Expr):
    """`op` is as in the text, or "min" or "max". On scalars, "&&" and "||" may skip the right operand."""

    op: str
    left: Expr
    right: Expr
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("left", "right")


@dataclass(frozen=True)
class Convert(Expr):
    """`type(operand)`"""

    type: str = field()
    operand: Expr = field()
    PARTS = ("operand",)


@dataclass(frozen=True)
class Reinterpret(Expr):
    """`reinterpret<type>(operand)`"""

    type: str = field()
    operand: Expr = field()
    PARTS = ("operand",)


@dataclass(frozen=True)
class Select(Expr):
    """Evaluates all three operands."""

    condition: Expr
    then: Expr
    otherwise: Expr
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("condition", "then", "otherwise")


@dataclass(frozen=True)
class IfThenElse(Expr):
    """On a scalar condition, evaluates only the value that it needs."""

    condition: Expr
    then: Expr
    otherwise: Expr
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("condition", "then", "otherwise")


@dataclass(frozen=True)
class Ramp(Expr):
    """The vector whose lane `i` is `base + i*stride`."""

    base: Expr
    stride: Expr
    count: int
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("base", "stride")


@dataclass(frozen=True)
class Broadcast(Expr):
    """`x8(value)`"""

    value: Expr
    count: int
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("value",)


@dataclass(frozen=True)
class Load(Expr):
    """`buffer[indices]`, or `(buffer[indices] if predicate)`."""

    buffer: str
    indices: Sequence[Expr]
    predicate: Expr | None = None
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("indices", "predicate")


@dataclass(frozen=True)
class Call(Expr):
    """A call of one of the program's functions, which may print, assert, or write memory."""

    function: str
    args: Sequence[Expr]
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("args",)


@dataclass(frozen=True)
class Intrinsic(Expr):
    """A built-in such as `sqrt`. All are pure. A few, such as `saturating_cast`, need their `type`."""

    function: str
    args: Sequence[Expr]
    type: str | None = None
    PARTS = ("args",)


@dataclass(frozen=True)
class New(Expr):
    """`new element[extent]`, which gives another buffer each time."""

    element: str
    extent: Expr
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("extent",)


@dataclass(frozen=True)
class LetIn(Expr):
    """`let name = value in result`"""

    name: str
    value: Expr
    result: Expr
    type: str | None = field(default=None, compare=False, repr=False)
    PARTS = ("value", "result")


@dataclass(frozen=True)
class String(Expr):
    """Text, which only `print` and `attr` take."""

    text: str
    type: None = field(default=None, compare=False, repr=False)
