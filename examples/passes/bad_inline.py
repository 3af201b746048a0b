"""Inlines each `let` of one operator on names and constants. It has one bug: it captures shadowed names.

    let y = x + 1
    let x = 5        becomes    let x = 5
    print(y)                    print(x + 1)
"""

from irlang import (
    Assign,
    Attr,
    Binary,
    Const,
    Function,
    Let,
    Name,
    Stmt,
    bodies,
    function_pass,
    names,
    rewrite,
    substitute,
    walk,
)

MARKER = Name("$inlined")


def inline_into(later: list[Stmt], let: Let) -> None:
    substitute(later, {let.name: MARKER})
    # The bug: a declaration on the way may hide one of the value's names. `substitute` would have renamed it.
    rewrite(later, lambda node: let.value if node == MARKER else None)


@function_pass
def inline(function: Function) -> None:
    # Block form has no shadowing, and there a name outlives its list of statements.
    if function.blocks:
        return
    # A `var` may change before the use, and an `attr` needs its name to stay.
    pinned = {each.name for each in walk(function, Assign)} | {each.name for each in walk(function, Attr)}
    for body in bodies(function):
        for statement in list(body):
            match statement:
                case Let(_, Binary(_, Name() | Const(), Name() | Const())) if not names(statement) & pinned:
                    inline_into(body[body.index(statement) + 1 :], statement)
                    body.remove(statement)


if __name__ == "__main__":
    inline.main()
