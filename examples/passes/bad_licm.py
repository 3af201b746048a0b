"""Hoists invariant loads out of `for` loops. It has one bug: the loop may be empty.

    for (i, 0, n) { print(a[k]) }    becomes    let hoisted0 = a[k]
                                                for (i, 0, n) { print(hoisted0) }

With n = 0 and k out of bounds, the first is fine and the second faults.
"""

from collections.abc import Iterator

import irlang as ir


def is_conditional(node: ir.Node) -> bool:
    """Whether a load inside the node might not run, or might see a name that the node declares."""
    match node:
        case ir.IfThenElse() | ir.LetIn() | ir.Binary("&&" | "||"):
            return True
    return bool(ir.bodies(node))


def hoist(loop: ir.For, fresh: Iterator[str]) -> list[ir.Stmt]:
    """The `let`s to put before the loop. Only its first statement is sure to run in each iteration."""
    lets: list[ir.Stmt] = []
    varying = {loop.name} | {assignment.name for assignment in ir.walk(loop, ir.Assign)}

    def visit(node: ir.Node) -> ir.Node:
        if is_conditional(node):
            return node
        node = ir.map_children(node, visit)
        if isinstance(node, ir.Load) and not ir.names(node) & varying and not ir.contains(node, ir.New):
            name = next(fresh)
            lets.append(ir.Let(name, node))
            return ir.Name(name)
        return node

    if loop.body and not ir.contains(loop, ir.Store, ir.Free, ir.Call):
        visit(loop.body[0])
    return lets


@ir.function_pass
def licm(function: ir.Function) -> None:
    fresh = ir.fresh_names(function, "hoisted")
    # The bug: nothing shows that the extent is positive.
    ir.rewrite(function, lambda node: [*hoist(node, fresh), node] if isinstance(node, ir.For) else None)


if __name__ == "__main__":
    licm.main()
