"""Common subexpression elimination on structured code, for arithmetic and loads."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from common import ARITHMETIC, INTEGERS, defined, sure_operands

from irlang import (
    Assign,
    Binary,
    Call,
    Expr,
    For,
    Function,
    Let,
    LetIn,
    Load,
    Name,
    New,
    Stmt,
    Store,
    Var,
    While,
    contains,
    direct_bodies,
    fresh_names,
    function_pass,
    map_children,
    map_operands,
    names,
    operands,
    rewrite,
    walk,
)


class Fact(NamedTuple):
    holder: str
    operands: set[str]
    buffers: set[str]


def holding(holder: str, value: Expr) -> Fact:
    return Fact(holder, names(value), {load.buffer for load in walk(value, Load)})


# For the `key` of each available expression, the name that holds it.
Table = dict[Expr, Fact]


def commutes(node: Binary) -> bool:
    if node.op in ("min", "max"):
        return node.type in INTEGERS
    return node.op in ("+", "*", "&", "|", "^", "==", "!=")


def in_order(node: Expr) -> Expr | None:
    # Any order of the operands will do, so long as it is always the same.
    if isinstance(node, Binary) and commutes(node) and hash(node.left) > hash(node.right):
        return replace(node, left=node.right, right=node.left)
    return None


def key(node: Expr) -> Expr:
    """The same for two expressions that compute the same."""
    return rewrite(node, in_order)


def is_candidate(node: Expr) -> bool:
    return isinstance(node, (*ARITHMETIC, Load)) and not contains(node, Call, New, LetIn)


def forget_loads(table: Table) -> Table:
    return {value: fact for value, fact in table.items() if not fact.buffers}


def forget(table: Table, statement: Stmt) -> Table:
    """The facts that still hold once any part of a statement has run."""
    if contains(statement, Store, Call):
        table = forget_loads(table)
    changed = defined(statement)
    return {value: fact for value, fact in table.items() if fact.holder not in changed and not fact.operands & changed}


def held_by(statement: Stmt) -> Table:
    """The fact that a definition's name holds its value."""
    if not isinstance(statement, (Let, Var, Assign)) or not is_candidate(statement.value):
        return {}
    if statement.name in names(statement.value):
        return {}
    return {key(statement.value): holding(statement.name, statement.value)}


class Eliminator:
    def __init__(self, function: Function) -> None:
        self.fresh = fresh_names(function, "common")
        self.uses = Counter(key(node) for node in walk(function, Expr) if is_candidate(node))

    def expression(self, node: Expr, table: Table, lets: list[Stmt] | None, has_call: bool) -> Expr:
        """Reuses what the table holds. If the node is sure to run, what is needed again gets a name in `lets`."""
        if isinstance(node, LetIn):
            return node
        value = key(node) if is_candidate(node) and not (has_call and contains(node, Load)) else None
        if value in table:
            return Name(table[value].holder)
        sure = sure_operands(node)
        new = map_children(node, lambda child: self.expression(child, table, lets if child in sure else None, has_call))
        if value is None or lets is None or self.uses[value] < 2:
            return new
        name = next(self.fresh)
        lets.append(Let(name, new))
        table[value] = holding(name, node)
        return Name(name)

    def statement(self, statement: Stmt, table: Table, lets: list[Stmt]) -> Table:
        """Adds to `lets` what must come before the statement, and returns the facts that hold after it."""
        held = held_by(statement)
        has_call = contains(operands(statement), Call)
        if has_call:
            table = forget_loads(table)
        runs_once = not isinstance(statement, While)
        if not runs_once:
            table = forget(table, statement)
        map_operands(statement, lambda operand: self.expression(operand, table, lets if runs_once else None, has_call))
        if isinstance(statement, For):
            table = forget(table, statement)
        for inner in direct_bodies(statement):
            self.body(inner, dict(table))
        return forget(table, statement) | held

    def body(self, body: list[Stmt], table: Table) -> None:
        result: list[Stmt] = []
        for statement in body:
            table = self.statement(statement, table, result)
            result.append(statement)
        body[:] = result


@function_pass
def cse(function: Function) -> None:
    Eliminator(function).body(function.body, {})


if __name__ == "__main__":
    cse.main()
