"""Dominators and frontiers. Its answer is not complete yet: fill in `dominators`.

    irlang test --analysis dom --with 'python3 dominators.py' tests
"""

from irlang import Facts, Function, analysis


@analysis
def dominators(function: Function) -> Facts:
    """The sets of each block, by its label."""
    # The entry is the first.
    successors = {block.label: block.successors for block in function.blocks}
    # Write your code here.
    return {label: {"dom": {label}, "idom": set(), "frontier": set()} for label in successors}


if __name__ == "__main__":
    dominators.main()
