"""Hoists invariant loads out of `for` loops. It has one bug: the loop may be empty.

    for (i, 0, n) { print(a[k]) }    becomes    let hoisted0 = a[k]
                                                for (i, 0, n) { print(hoisted0) }

With n = 0 and k out of bounds, the first is fine and the second faults.
"""

from collections.abc import Iterator
from itertools import count

from starter import Node, blocks, children, contains, names, replace, run


def certain_loads(node: Node) -> Iterator[Node]:
    """The loads that run whenever this node does, leaving out those that an inner name could affect."""
    if "body" in node or node["kind"] in ("if", "if_then_else", "let_in") or node.get("op") in ("&&", "||"):
        return
    for child in children(node):
        yield from certain_loads(child)
    if node["kind"] == "load":
        yield node


def hoist(loop: Node, fresh: Iterator[str]) -> Iterator[Node]:
    """The `let`s to put before the loop. Only its first statement is sure to run in each iteration."""
    if not loop["body"] or contains(loop, "store", "free", "call"):
        return
    varying = {loop["name"]} | names(loop, "assign")
    for load in certain_loads(loop["body"][0]):
        if not names(load) & varying and not contains(load, "new"):
            name = next(fresh)
            yield {"kind": "let", "name": name, "value": dict(load)}
            replace(load, {"kind": "name", "name": name})


def licm(function: Node) -> None:
    taken = names(function)
    fresh = (name for number in count() if (name := f"hoisted{number}") not in taken)
    for block in blocks(function):
        statements: list[Node] = []
        for statement in block:
            if statement["kind"] == "for":
                statements += hoist(statement, fresh)  # The bug: nothing shows that the extent is positive.
            statements.append(statement)
        block[:] = statements


if __name__ == "__main__":
    run(licm)
