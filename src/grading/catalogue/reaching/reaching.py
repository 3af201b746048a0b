"""Reaching definitions. Its answer is not complete yet: fill in `reaching`.

    irlang test --analysis reaching --with 'python3 reaching.py' tests
"""

from irlang import Facts, Function, analysis


@analysis
def reaching(function: Function) -> Facts:
    """The sets of each block, by its label."""
    # The entry is the first.
    blocks = {block.label: block for block in function.blocks}
    # Write your code here.
    return {label: {"in": set(), "out": set()} for label in blocks}


if __name__ == "__main__":
    reaching.main()
