"""Local value numbering. It changes nothing yet: start with `number_block`.

    irlang opt tests/repeated.hir -p 'lower,exec(python3 lvn.py)' --diff
"""

from irlang import Assign, Block, Function, Let, Var, function_pass


def number_block(block: Block) -> None:
    """Rewrites the statements of one block in place."""
    for statement in block.body:
        if isinstance(statement, (Let, Var, Assign)):
            # Write your code here: number `statement.value`, and see whether a name holds that number.
            # To reuse `t`, set `statement.value` to `Name("t")`.
            pass


@function_pass
def lvn(function: Function) -> None:
    for block in function.blocks:
        number_block(block)


if __name__ == "__main__":
    lvn.main()
