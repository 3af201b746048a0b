"""Copy propagation on structured code: after `y = x`, a use of `y` reads `x`, until either changes."""

from common import defined

from irlang import (
    Assign,
    For,
    Function,
    Let,
    Name,
    Stmt,
    Var,
    While,
    direct_bodies,
    function_pass,
    map_operands,
    substitute,
)

# From each copy to its source.
Copies = dict[str, Name]


def forget(copies: Copies, changed: set[str]) -> Copies:
    return {copy: source for copy, source in copies.items() if copy not in changed and source.name not in changed}


def read_sources(statement: Stmt, copies: Copies) -> None:
    map_operands(statement, lambda operand: substitute(operand, copies))


def propagate(body: list[Stmt], copies: Copies) -> None:
    for statement in body:
        changed = defined(statement)
        # The test of a `while` also runs after its body, and the bounds of a `for` do not.
        if isinstance(statement, While):
            copies = forget(copies, changed)
        read_sources(statement, copies)
        if isinstance(statement, For):
            copies = forget(copies, changed)
        for inner in direct_bodies(statement):
            propagate(inner, copies)
        copies = forget(copies, changed)
        if isinstance(statement, (Let, Var, Assign)) and isinstance(statement.value, Name):
            copies[statement.name] = statement.value


@function_pass
def propagate_copies(function: Function) -> None:
    propagate(function.body, {})


if __name__ == "__main__":
    propagate_copies.main()
