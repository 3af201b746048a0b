"""A correct pass: folds integer `+`, `-` and `*` of constants, and drops `+ 0`, `- 0` and `* 1`.

Floats are left alone, since `-0.0 + 0` is not `-0.0`.
"""

import operator

from starter import Node, replace, run, walk

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
IDENTITIES = {"+": 0, "-": 0, "*": 1}
RANGES = {f"uint{bits}": (0, 2**bits) for bits in (8, 16, 32, 64)}
RANGES |= {f"int{bits}": (-(2 ** (bits - 1)), 2**bits) for bits in (8, 16, 32, 64)}


def constant(node: Node) -> int | None:
    # A large value comes as a string.
    return int(node["value"]) if node["kind"] == "const" else None


def fold(function: Node) -> None:
    for node in walk(function):
        if node.get("kind") != "binary" or node["op"] not in OPERATORS or node["type"] not in RANGES:
            continue
        op, (left, right) = node["op"], node["args"]
        a, b = constant(left), constant(right)
        if a is not None and b is not None:
            least, count = RANGES[node["type"]]
            wrapped = (OPERATORS[op](a, b) - least) % count + least
            replace(node, {"kind": "const", "value": wrapped, "type": node["type"]})
        elif b == IDENTITIES[op]:
            replace(node, left)
        elif a == IDENTITIES[op] and op != "-":
            replace(node, right)


if __name__ == "__main__":
    run(fold)
