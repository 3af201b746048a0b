"""Algebraic identities and strength reduction, on scalars in either form."""

import math
from dataclasses import replace

from common import FLOATS, INTEGERS, wrap

from irlang import (
    Binary,
    Call,
    Const,
    Convert,
    Expr,
    Function,
    New,
    Node,
    Select,
    Unary,
    contains,
    function_pass,
    rewrite,
)

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def is_pure(node: Expr) -> bool:
    return not contains(node, Call, New)


def same(a: Expr, b: Expr) -> bool:
    return a == b and is_pure(a)


def is_power_of_two(c: int) -> bool:
    return c > 1 and c & (c - 1) == 0


def on_integers(node: Binary, type_: str) -> Expr | None:
    """Simplifies an operation whose operands have this type."""
    match node:
        case Binary("+" | "-" | "|" | "^" | "<<" | ">>", a, Const(0)) | Binary("*" | "/", a, Const(1)):
            return a
        case Binary("*" | "&", a, Const(0)) if is_pure(a):
            return Const(0, type_)
        case Binary("-" | "^", a, b) if same(a, b):
            return Const(0, type_)
        case Binary(op, a, b) if op in OPPOSITES and same(a, b):
            return Const(op in ("==", "<=", ">="), "bool")
        case Binary("-", Binary("+", a, added), b) if same(added, b) and is_pure(a):
            return a
        case Binary("*" | "/" as op, a, Const(int(c))) if is_power_of_two(c):
            return Binary("<<" if op == "*" else ">>", a, Const(c.bit_length() - 1, type_), type_)
        case Binary("%", a, Const(int(c))) if is_power_of_two(c):
            return Binary("&", a, Const(c - 1, type_), type_)
        case Binary("+" | "-" | "*" as op, Binary(inner, a, Const(int(c))), Const(int(d))) if inner == op:
            return Binary(op, a, Const(wrap(c * d if op == "*" else c + d, type_), type_), type_)
    return None


def on_floats(node: Binary, type_: str) -> Expr | None:
    """Few identities hold for floats, which round, and have NaN and two zeros."""
    match node:
        case Binary("*" | "/", a, Const(1)):
            return a
        case Binary(op, a, Const(float(c))) if c == 0 and op == ("-" if math.copysign(1, c) > 0 else "+"):
            return a
        case Binary("/", a, Const(float(c))) if c in (2, 4, 8, 16):
            return Binary("*", a, Const(1 / c, type_), type_)
    return None


def simplify_binary(node: Binary) -> Expr | None:
    if isinstance(node.left, Const) and node.op in ("+", "*", "&", "|", "^"):
        node = replace(node, left=node.right, right=node.left)
    match node:
        case Binary("&" | "|" | "&&" | "||" | "min" | "max", a, b) if same(a, b):
            return a
        case Binary("&&", a, Const(True, "bool")) | Binary("||", a, Const(False, "bool")):
            return a
        case Binary("&&" | "||", a, Const(_, "bool") as decisive) if is_pure(a):
            return decisive
    type_ = node.left.type
    if type_ in INTEGERS:
        return on_integers(node, type_)
    return on_floats(node, type_) if type_ in FLOATS else None


def is_lossless(type_: str, through: str) -> bool:
    """Whether a conversion to `through` and back keeps every value."""
    return type_ in INTEGERS and through in INTEGERS and INTEGERS[through][1] >= INTEGERS[type_][1]


def simplify(node: Node) -> Expr | None:
    match node:
        case Binary():
            return simplify_binary(node)
        case Unary(op, Unary(inner, a)) if inner == op:
            return a
        case Unary("!", Binary(op, a) as comparison) if op in OPPOSITES and a.type in INTEGERS:
            return replace(comparison, op=OPPOSITES[op])
        case Convert(type_, a) if a.type == type_:
            return a
        case Convert(type_, Convert(through, a)) if a.type == type_ and is_lossless(type_, through):
            return a
        case Select(condition, a, b) if same(a, b) and is_pure(condition):
            return a
        case Select(Const(True, "bool"), taken, other) | Select(Const(False, "bool"), other, taken) if is_pure(other):
            return taken
    return None


@function_pass
def algebra(function: Function) -> None:
    rewrite(function, simplify)


if __name__ == "__main__":
    algebra.main()
