"""Dead code elimination on block form. A dead statement's operands are not live, so dead cycles go too."""

from common import DEFINITIONS, Graph, Sets, tidy

from irlang import Assign, Block, Call, Function, Let, Phi, Stmt, Var, contains, function_pass, reads


def is_dead(statement: Stmt, live: set[str]) -> bool:
    if not isinstance(statement, (Let, Var, Assign, Phi)):
        return False
    return statement.name not in live and not contains(statement, Call)


def sweep(block: Block, live_out: set[str]) -> tuple[list[Stmt], set[str]]:
    """The statements that are needed, and the names that are live just after the phis."""
    live = set(live_out)
    kept = []
    for statement in reversed(block.body):
        if is_dead(statement, live):
            continue
        kept.append(statement)
        if not isinstance(statement, Phi):
            if isinstance(statement, DEFINITIONS):
                live.discard(statement.name)
            live |= reads(statement)
    return kept[::-1], live


def live_out_of(label: str, graph: Graph, live_in: Sets) -> set[str]:
    live: set[str] = set()
    for successor in graph[label].successors:
        needed = [phi for phi in graph[successor].phis if phi.name in live_in[successor]]
        live |= live_in[successor] - {phi.name for phi in needed}
        live |= reads([phi.incoming[label] for phi in needed])
    return live


@function_pass
def dce(function: Function) -> None:
    if not function.blocks:
        return
    graph = tidy(function)
    live_in: Sets = {label: set() for label in graph}
    before = None
    while live_in != before:
        before = dict(live_in)
        for label in reversed(graph):
            _, live_in[label] = sweep(graph[label], live_out_of(label, graph, live_in))
    live_out = {label: live_out_of(label, graph, live_in) for label in graph}
    for label, block in graph.items():
        block.body, _ = sweep(block, live_out[label])


if __name__ == "__main__":
    dce.main()
