"""Reuses a load that a `let` has named. It has one bug: a store may come between.

    let x = a[0]                let x = a[0]
    a[0] = x + 1     becomes    a[0] = x + 1
    print(a[0])                 print(x)
"""

from starter import Node, blocks, contains, names, replace, run, walk

STRAIGHT_LINE = ("let", "var", "assign", "store", "print", "assert", "return", "comment", "blank")


def key(load: Node) -> str:
    """The same for two loads that are written alike, wherever they are."""
    return repr(
        [
            {field: len(value) if isinstance(value, list) else value for field, value in node.items()
             if field != "at" and not isinstance(value, dict)}
            for node in walk(load)
        ]
    )


def reuse_in(block: list[Node]) -> None:
    # For each load, the `let` that holds its value.
    known: dict[str, Node] = {}
    for statement in block:
        if statement["kind"] not in STRAIGHT_LINE or contains(statement, "call", "new", "let_in"):
            known.clear()
            continue
        for node in walk(statement):
            if node["kind"] == "load" and (holder := known.get(key(node))):
                replace(node, {"kind": "name", "name": holder["name"]})
        # The bug: a store should make us forget too.
        if name := statement.get("name"):
            known = {load: holder for load, holder in known.items() if name not in names(holder)}
            value = statement["value"]
            if statement["kind"] == "let" and value["kind"] == "load" and name not in names(value):
                known[key(value)] = statement


def reuse(function: Node) -> None:
    for block in blocks(function):
        reuse_in(block)


if __name__ == "__main__":
    run(reuse)
