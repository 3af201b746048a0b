"""Live variables, with a classic bug: one sweep over the blocks, where a loop needs more.

    irlang test --analysis live --with 'python3 examples/passes/bad_live.py' examples/collatz.hir
"""

from live import Sets, empty_sets, sweep

from irlang import Function, analysis


@analysis
def live(function: Function) -> Sets:
    sets = empty_sets(function)
    sweep(function, sets)
    return sets


if __name__ == "__main__":
    live.main()
