"""Reuses a load that a `let` has named. It has one bug: a store may come between.

    let x = a[0]                let x = a[0]
    a[0] = x + 1     becomes    a[0] = x + 1
    print(a[0])                 print(x)
"""

import irlang as ir

STRAIGHT_LINE = (ir.Let, ir.Var, ir.Assign, ir.Store, ir.Print, ir.Assert, ir.Return, ir.Comment)


def reuse_in(body: list[ir.Stmt]) -> None:
    # For each load, the name that holds its value.
    known: dict[ir.Expr, ir.Name] = {}
    for statement in body:
        if not isinstance(statement, STRAIGHT_LINE) or ir.contains(statement, ir.Call, ir.New, ir.LetIn):
            known.clear()
            continue
        ir.rewrite(statement, known.get)
        # The bug: a store should make us forget too.
        if isinstance(statement, (ir.Let, ir.Var, ir.Assign)):
            name, value = statement.name, statement.value
            known = {load: holder for load, holder in known.items() if name not in ir.names([load, holder])}
            if isinstance(statement, ir.Let) and isinstance(value, ir.Load) and name not in ir.names(value):
                known[value] = ir.Name(name)


@ir.function_pass
def reuse(function: ir.Function) -> None:
    for body in ir.bodies(function):
        reuse_in(body)


if __name__ == "__main__":
    reuse.main()
