"""Live variables, as an analysis that irlang can check.

    irlang test --analysis live --with 'python3 examples/passes/live.py' examples --random 100
"""

from irlang import Allocate, Assign, Block, Function, Let, Phi, Var, analysis, reads

# For the label of each block, the names that are live "in" and "out".
Sets = dict[str, dict[str, set[str]]]


def live_into(block: Block, live_out: set[str]) -> set[str]:
    live = set(live_out)
    for statement in reversed(block.body):
        if isinstance(statement, (Let, Var, Assign, Allocate, Phi)):
            live.discard(statement.name)
        if not isinstance(statement, Phi):
            live |= reads(statement)
    return live


def empty_sets(function: Function) -> Sets:
    return {block.label: {"in": set(), "out": set()} for block in function.blocks}


def sweep(function: Function, sets: Sets) -> bool:
    """Brings each block's sets up to date, from the last to the first, and says whether any changed."""
    blocks = {block.label: block for block in function.blocks}
    before = dict(sets)
    for block in reversed(function.blocks):
        live_out: set[str] = set()
        for successor in block.successors:
            # A phi's operand is read at the end of the block that it comes from.
            live_out |= sets[successor]["in"] | reads([phi.incoming[block.label] for phi in blocks[successor].phis])
        sets[block.label] = {"in": live_into(block, live_out), "out": live_out}
    return sets != before


@analysis
def live(function: Function) -> Sets:
    sets = empty_sets(function)
    while sweep(function, sets):
        pass
    return sets


if __name__ == "__main__":
    live.main()
