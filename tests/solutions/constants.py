"""Constant propagation and folding on structured code, for scalars."""

import math
from ctypes import c_float

from common import FLOATS, INTEGERS, OPERATORS, named_by, wrap

from irlang import (
    Allocate,
    Assign,
    Binary,
    Const,
    Convert,
    Expr,
    For,
    Function,
    If,
    IfThenElse,
    Let,
    Node,
    Select,
    Stmt,
    Unary,
    Var,
    While,
    children,
    direct_bodies,
    function_pass,
    map_operands,
    rewrite,
    substitute,
)

# A Python int, float or bool.
Value = float
# The `Const` that each variable is known to hold.
Known = dict[str, Expr]

SCALARS = (*INTEGERS, *FLOATS, "bool")
FOLDS = OPERATORS | {
    "min": lambda a, b: a if a < b else b,  # noqa: FURB136
    "max": lambda a, b: a if a > b else b,  # noqa: FURB136
    "&&": lambda a, b: a and b,
    "||": lambda a, b: a or b,
}


def fit(value: Value, type_: str) -> Value:
    """The value as its type holds it."""
    if type_ in INTEGERS:
        return wrap(int(value), type_)
    if type_ == "float32":
        return c_float(value).value
    return float(value) if type_ == "float64" else bool(value)


def constant(node: Node) -> Value | None:
    if isinstance(node, Const) and node.value is not None and node.type in SCALARS:
        return fit(node.value, node.type)
    return None


def divide(op: str, a: int, b: int) -> int:
    if b == 0:
        return 0
    remainder = a % abs(b)
    return remainder if op == "%" else (a - remainder) // b


def shift_left(a: int, amount: int) -> int:
    return a << min(amount, 64) if amount >= 0 else a >> min(-amount, 64)


def convert(value: Value, type_: str) -> Value | None:
    if isinstance(value, float) and type_ in INTEGERS:
        least, size = INTEGERS[type_]
        return 0 if math.isnan(value) else math.trunc(max(least, min(value, least + size - 1)))
    # Python would round a larger integer twice on its way to a float32.
    return None if type_ == "float32" and isinstance(value, int) and abs(value) > 2**53 else value


def evaluate(node: Expr, args: list[Value]) -> Value | None:
    """The node's value, given those of its operands."""
    match node:
        case Convert(type_):
            return convert(args[0], type_)
        case Select() | IfThenElse():
            return args[1] if args[0] else args[2]
        case Unary(type="bool"):
            return not args[0]
        case Unary(op):
            return -args[0] if op == "-" else ~int(args[0])
        case Binary(op) if op in FOLDS:
            return FOLDS[op](*args)
        case Binary("/", type="float32" | "float64") if args[1] != 0:
            return args[0] / args[1]
        case Binary("/" | "%" as op) if node.type in INTEGERS:
            return divide(op, int(args[0]), int(args[1]))
        case Binary("<<" | ">>" as op):
            a, b = map(int, args)
            return shift_left(a, b if op == "<<" else -b)
    return None


def fold(node: Expr) -> Const | None:
    args = [value for child in children(node) if (value := constant(child)) is not None]
    if len(args) == len(children(node)) and node.type in SCALARS and (result := evaluate(node, args)) is not None:
        return Const(fit(result, node.type), node.type)
    return None


def fold_operands(statement: Stmt, known: Known) -> None:
    map_operands(statement, lambda operand: rewrite(substitute(operand, known), fold))


def without(known: Known, unknown: set[str]) -> Known:
    return {name: value for name, value in known.items() if name not in unknown}


def meet(a: Known, b: Known) -> Known:
    return {name: value for name, value in a.items() if b.get(name) == value}


def step(statement: Stmt, known: Known) -> Known:
    """Folds a statement, and returns what is known after it."""
    if isinstance(statement, While):
        known = without(known, named_by(statement, Assign))
    fold_operands(statement, known)
    match statement:
        case Let(name, value) | Var(name, value) | Assign(name, value) if constant(value) is not None:
            return known | {name: value}
        case Let(name) | Var(name) | Assign(name) | Allocate(name):
            return without(known, {name})
        case If(condition, then, otherwise):
            after_then, known = propagate(then, known), propagate(otherwise, known)
            return known if constant(condition) is False else meet(known, after_then)
        case For(name, body=body):
            known = without(known, named_by(statement, Assign))
            propagate(body, without(known, {name}))
        case While(body=body):
            propagate(body, known)
        case _:
            for body in direct_bodies(statement):
                known = propagate(body, known)
    return known


def propagate(body: list[Stmt], known: Known) -> Known:
    """Folds a list of statements, and returns what is known after it."""
    declared: set[str] = set()
    # What was known of each outer variable when a declaration hid it.
    hidden: Known = {}
    for statement in body:
        if isinstance(statement, (Let, Var, Allocate)) and statement.name not in declared:
            declared.add(statement.name)
            if statement.name in known:
                hidden[statement.name] = known[statement.name]
        known = step(statement, known)
    return without(known, declared) | hidden


@function_pass
def constants(function: Function) -> None:
    propagate(function.body, {})


if __name__ == "__main__":
    constants.main()
