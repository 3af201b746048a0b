"""Loop-invariant code motion on structured code: arithmetic from anywhere in a loop, and loads that are sure to run."""

from collections import Counter

from common import ARITHMETIC, defined, named_by, sure_operands

from irlang import (
    Allocate,
    Assert,
    Assign,
    Binary,
    Break,
    BufferParam,
    Call,
    Const,
    Continue,
    Expr,
    For,
    Free,
    Function,
    If,
    Let,
    LetIn,
    Load,
    Name,
    New,
    Node,
    Return,
    Stmt,
    Store,
    Var,
    While,
    contains,
    fresh_names,
    function_pass,
    map_children,
    map_operands,
    names,
    rewrite,
    walk,
)


class Hoister:
    def __init__(self, function: Function) -> None:
        self.fresh = fresh_names(function, "hoisted")
        self.declarations = Counter(list(function.inputs))
        self.declarations.update(
            node.name for node in walk(function) if isinstance(node, (Let, Var, Allocate, For, LetIn))
        )
        self.buffer_params = {param.name for param in function.params if isinstance(param, BufferParam)}
        self.refs = named_by(function, Let, Var, LetIn) | (set(function.inputs) - self.buffer_params)
        # To read one of these where the program might not have could add a race to a parallel loop.
        self.shared = named_by([loop for loop in walk(function, For) if loop.mode], Assign)

    def may_alias(self, a: str, b: str) -> bool:
        if a in self.refs or b in self.refs:
            return True
        return a == b or {a, b} <= self.buffer_params

    def bind(self, value: Expr, lets: list[Stmt]) -> Name:
        name = next(self.fresh)
        lets.append(Let(name, value))
        return Name(name)

    def hoist_arithmetic(self, loop: For | While) -> list[Stmt]:
        lets: list[Stmt] = []
        varying = defined(loop) | self.shared

        def is_invariant(node: Expr) -> bool:
            return not names(node) & varying and not contains(node, Load, Call, New)

        def visit(node: Node) -> Node:
            if isinstance(node, ARITHMETIC) and is_invariant(node):
                return self.bind(node, lets)
            return map_children(node, visit)

        for statement in list(loop.body):
            # A `let` moves whole, so that what uses it can follow, unless it could hide another of its name.
            if isinstance(statement, Let) and self.declarations[statement.name] <= 1 and is_invariant(statement.value):
                loop.body.remove(statement)
                lets.append(statement)
                varying.discard(statement.name)
            else:
                visit(statement)
        if isinstance(loop, While):
            map_operands(loop, visit)
        return lets

    def hoist_loads(self, loop: For | While) -> list[Stmt]:
        lets: list[Stmt] = []
        if contains(loop, Call, Free):
            return lets
        changing = defined(loop)
        stored = {store.buffer for store in walk(loop, Store)}

        def is_steady(node: Expr) -> bool:
            if any(self.may_alias(load.buffer, buffer) for load in walk(node, Load) for buffer in stored):
                return False
            return not names(node) & changing and not contains(node, New)

        def visit(node: Expr) -> Expr:
            if contains(node, Load) and is_steady(node):
                return self.bind(node, lets)
            return map_children(node, lambda child: visit(child) if child in sure_operands(node) else child)

        for statement in sure_to_run(loop):
            map_operands(statement, visit)
        return lets

    def hoist(self, loop: Node) -> list[Stmt] | None:
        """The statements that take the place of a loop."""
        if not isinstance(loop, (For, While)):
            return None
        before = self.hoist_arithmetic(loop)
        loads = self.hoist_loads(loop)
        if not loads or isinstance(loop, While):
            return [*before, *loads, loop]
        # A load may fault, so it must not run unless the loop does.
        loop.extent = self.bind(loop.extent, before)
        return [*before, If(Binary(">", loop.extent, Const(0)), [*loads, loop])]


def sure_to_run(loop: For | While) -> list[Stmt]:
    """The statements whose own operands are sure to be evaluated: a `while` itself, or the first ones of a `for`."""
    if isinstance(loop, While):
        return [loop]
    found = []
    for statement in loop.body:
        found.append(statement)
        if contains(statement, Break, Continue, Return, Assert):
            break
    return found


@function_pass
def licm(function: Function) -> None:
    rewrite(function.body, Hoister(function).hoist)


if __name__ == "__main__":
    licm.main()
