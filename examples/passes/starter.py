"""A pass to start from. It changes nothing yet: fill in `improve`.

    irlang opt examples/blur.hir -p 'exec(python3 examples/passes/starter.py)' --diff --why
"""

from irlang import Binary, Expr, Function, Node, function_pass, left_alone, rewrite


def improve(node: Node) -> Expr | None:
    """What takes the node's place, or None to keep it."""
    match node:
        case Binary("*", left, right):
            left_alone(f"`{left}` times `{right}`, in {node.type}", node)
    return None


@function_pass
def starter(function: Function) -> None:
    rewrite(function, improve)


if __name__ == "__main__":
    starter.main()
