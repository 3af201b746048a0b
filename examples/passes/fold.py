"""A correct pass: folds integer `+`, `-` and `*` of constants, and drops `+ 0`, `- 0` and `* 1`.

Floats are left alone, since `-0.0 + 0` is not `-0.0`.
"""

import operator

from irlang import Binary, Const, Expr, Function, Node, function_pass, remark, rewrite

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# The least value of each integer type, and how many values it has.
RANGES = {f"uint{bits}": (0, 2**bits) for bits in (8, 16, 32, 64)}
RANGES |= {f"int{bits}": (-(2 ** (bits - 1)), 2**bits) for bits in (8, 16, 32, 64)}


def folded(node: Node) -> Expr | None:
    if not isinstance(node, Binary) or node.type not in RANGES:
        return None
    match node:
        case Binary(op, Const(int(a)), Const(int(b))) if op in OPERATORS:
            least, count = RANGES[node.type]
            result = Const((OPERATORS[op](a, b) - least) % count + least, node.type)
            remark(f"`{node}` is {result.value}", node)
            return result
        case Binary("+" | "-", x, Const(0)) | Binary("+", Const(0), x):
            return x
        case Binary("*", x, Const(1)) | Binary("*", Const(1), x):
            return x
    return None


@function_pass
def fold(function: Function) -> None:
    rewrite(function, folded)


if __name__ == "__main__":
    fold.main()
