"""Dead code elimination. It removes nothing yet: start with `is_dead`.

    irlang opt tests/dce_assertion.hir -p 'exec(python3 dce.py)' --diff
"""

from irlang import Function, Stmt, bodies, function_pass


def is_dead(statement: Stmt, function: Function) -> bool:
    """Whether the function behaves the same without this statement."""
    # Write your code here. The library's `reads` and `contains` say what a node needs and holds.
    return False


@function_pass
def dce(function: Function) -> None:
    for body in bodies(function):
        body[:] = [statement for statement in body if not is_dead(statement, function)]


if __name__ == "__main__":
    dce.main()
