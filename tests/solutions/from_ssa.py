"""Out of SSA form: each block's phis become one parallel copy on each edge into it."""

from collections.abc import Iterator

from common import predecessors, split_edge, tidy

from irlang import Assign, Branch, Expr, Function, Name, Phi, Stmt, fresh_names, function_pass, reads


def sequence(copies: dict[str, Expr], temporaries: Iterator[str]) -> list[Stmt]:
    """Assignments that act as if all the copies read before any of them wrote."""
    pending = {name: value for name, value in copies.items() if value != Name(name)}
    result: list[Stmt] = []
    while pending:
        needed = reads(list(pending.values()))
        ready = [name for name in pending if name not in needed]
        for name in ready:
            result.append(Assign(name, pending.pop(name)))
        if not ready:
            # Only cycles are left. Saving one value opens its cycle.
            name, value = next(iter(pending.items()))
            saved = next(temporaries)
            result.append(Assign(saved, value))
            pending[name] = Name(saved)
    return result


@function_pass
def from_ssa(function: Function) -> None:
    if not function.blocks:
        return
    graph = tidy(function)
    temporaries, labels = fresh_names(function, "saved"), fresh_names(function, "edge")
    for label, sources in predecessors(graph).items():
        block = graph[label]
        for source in sources if block.phis else []:
            copies = {phi.name: phi.incoming[source] for phi in block.phis}
            place = graph[source]
            # Before a branch, the copies would run on its other edge too, and before its condition.
            if isinstance(place.ending, Branch):
                place = split_edge(function, place, block, next(labels))
            place.body[-1:-1] = sequence(copies, temporaries)
        block.body = [statement for statement in block.body if not isinstance(statement, Phi)]


if __name__ == "__main__":
    from_ssa.main()
