"""Conversion to SSA form. It converts nothing yet: fill in `place_phis` and `rename`.

    irlang opt tests/diamond.hir -p 'lower,exec(python3 ssa.py)' --diff
"""

from irlang import Assign, Function, Var, function_pass, walk


def place_phis(function: Function, variables: set[str]) -> None:
    """Puts a phi at the start of each block where two versions of a variable meet."""
    # Write your code here.


def rename(function: Function, variables: set[str]) -> None:
    """Gives each definition of a variable a name of its own, and each use the name that reaches it."""
    # Write your code here. The library has `fresh_names` and `substitute`.


@function_pass
def to_ssa(function: Function) -> None:
    variables = {node.name for node in walk(function) if isinstance(node, (Var, Assign))}
    place_phis(function, variables)
    rename(function, variables)


if __name__ == "__main__":
    to_ssa.main()
