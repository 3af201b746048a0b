"""Local value numbering on block form, with loads, and stores forwarded to them."""

from collections.abc import Hashable, Sequence
from itertools import count

from common import INTEGERS

from irlang import (
    Allocate,
    Assign,
    Binary,
    Call,
    Const,
    Expr,
    Function,
    Let,
    LetIn,
    Load,
    Name,
    New,
    Phi,
    Stmt,
    Store,
    Var,
    contains,
    function_pass,
    map_children,
)

# The numbers of a buffer and of its indices.
Place = tuple[int, ...]


def commutes(node: Binary) -> bool:
    if node.op in ("min", "max"):
        return node.type in INTEGERS
    return node.op in ("+", "*", "&", "|", "^", "==", "!=")


class Numbering:
    def __init__(self) -> None:
        self.fresh = count()
        # The value that each name holds now, oldest definition first.
        self.names: dict[str, int] = {}
        self.values: dict[Hashable, int] = {}
        self.loads: dict[Place, int] = {}
        self.constants: dict[int, Const] = {}
        # Whether the current statement has a call, which may write a buffer before the same statement loads from it.
        self.has_call = False

    def define(self, name: str, number: int) -> None:
        self.names.pop(name, None)
        self.names[name] = number

    def place(self, buffer: str, indices: Sequence[Expr]) -> Place:
        return tuple(map(self.number, [Name(buffer), *indices]))

    def number(self, node: Expr) -> int:
        """The same for two expressions that are sure to have the same value."""
        new = next(self.fresh)
        match node:
            case Name(name):
                return self.names.setdefault(name, new)
            case Const():
                number = self.values.setdefault(node, new)
                self.constants[number] = node
                return number
            case Load(buffer, indices, None) if not self.has_call:
                return self.loads.setdefault(self.place(buffer, indices), new)
            case Load() | Call() | New() | LetIn():
                return new
            case Binary(op, left, right) if commutes(node):
                return self.values.setdefault((op, *sorted([self.number(left), self.number(right)])), new)
        # The key is the expression itself, with a number in the place of each operand.
        return self.values.setdefault(map_children(node, lambda operand: Const(self.number(operand))), new)

    def reuse(self, node: Expr) -> Expr:
        """The expression, with a constant or a name in the place of each part whose value one already has."""
        number = self.number(node)
        if number in self.constants:
            return self.constants[number]
        if holders := [name for name, held in self.names.items() if held == number]:
            return Name(holders[0], node.type)
        return node if isinstance(node, LetIn) else map_children(node, self.reuse)

    def statement(self, statement: Stmt) -> None:
        if isinstance(statement, Phi):
            return
        self.has_call = contains(statement, Call)
        map_children(statement, self.reuse)
        match statement:
            case Let(name, value) | Var(name, value) | Assign(name, value):
                self.define(name, self.number(value))
            case Allocate(name):
                self.define(name, next(self.fresh))
            case Store():
                self.store(statement)
        if self.has_call:
            self.loads.clear()

    def store(self, store: Store) -> None:
        place, value = self.place(store.buffer, store.indices), self.number(store.value)
        # Another name, or another index, may mean the same element.
        self.loads = {}
        # Two lanes of a vector may go to one element, and then only the later one stays.
        is_scalar = all(index.type == "int32" for index in store.indices)
        if is_scalar and store.predicate is None:
            self.loads[place] = value


@function_pass
def lvn(function: Function) -> None:
    for block in function.blocks:
        numbering = Numbering()
        for statement in block.body:
            numbering.statement(statement)


if __name__ == "__main__":
    lvn.main()
