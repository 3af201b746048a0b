"""Loop-invariant code motion. It moves nothing yet: start with `hoist`.

    irlang opt tests/licm_nest.hir -p 'exec(python3 licm.py)' --diff
"""

from collections.abc import Iterator

from irlang import For, Function, Stmt, While, fresh_names, function_pass, rewrite


def hoist(loop: For | While, fresh: Iterator[str]) -> list[Stmt]:
    """The statements that take the place of a loop: what has left it, and then the loop itself."""
    # Write your code here. The library's `names` says what a node mentions, and `map_children` changes its parts.
    return [loop]


@function_pass
def licm(function: Function) -> None:
    fresh = fresh_names(function)
    # Inner loops come first.
    rewrite(function, lambda node: hoist(node, fresh) if isinstance(node, (For, While)) else None)


if __name__ == "__main__":
    licm.main()
