"""Loop-invariant code motion on block form, for natural loops that are entered by one edge."""

from collections import Counter
from collections.abc import Iterator

from common import DEFINITIONS, Graph, dominators, liveness, predecessors, split_edge, tidy

from irlang import (
    Allocate,
    Assert,
    Assign,
    Call,
    Free,
    Function,
    Let,
    Load,
    New,
    Release,
    Store,
    Var,
    contains,
    fresh_names,
    function_pass,
    reads,
)


def natural_loop(header: str, latches: list[str], graph: Graph) -> list[str]:
    sources = predecessors(graph)
    inside = {header}
    work = list(latches)
    while work:
        if (label := work.pop()) not in inside:
            inside.add(label)
            work += sources[label]
    return [label for label in graph if label in inside]


def hoist(function: Function, header: str, labels: Iterator[str]) -> None:
    graph = tidy(function)
    dom = dominators(graph)
    sources = predecessors(graph)[header]
    latches = [source for source in sources if header in dom[source]]
    entries = [source for source in sources if source not in latches]
    if not latches or len(entries) != 1:
        return
    loop = natural_loop(header, latches, graph)
    preheader = split_edge(function, graph[entries[0]], graph[header], next(labels))
    _, live_out = liveness(tidy(function))

    statements = [statement for label in loop for statement in graph[label].body]
    definitions = Counter(statement.name for statement in statements if isinstance(statement, DEFINITIONS))
    exits = [label for label in loop if any(successor not in loop for successor in graph[label].successors)]
    is_quiet = not contains(statements, Store, Call, Assert, Free, Release, Allocate)

    def can_move(statement: Let | Var | Assign, label: str) -> bool:
        if contains(statement, Call, New) or any(definitions[name] for name in reads(statement)):
            return False
        if definitions[statement.name] > 1:
            return False
        # The name's earlier value may still be needed, in the loop or after it.
        if statement.name in live_out[preheader.label]:
            return False
        is_sure_to_run = all(label in dom[leaving] for leaving in exits)
        return not contains(statement, Load) or (is_quiet and is_sure_to_run)

    for label in loop:
        for statement in list(graph[label].body):
            if isinstance(statement, (Let, Var, Assign)) and can_move(statement, label):
                graph[label].body.remove(statement)
                preheader.body.insert(-1, statement)
                definitions[statement.name] = 0


@function_pass
def licm(function: Function) -> None:
    if function.blocks:
        labels = fresh_names(function, "preheader")
        # An inner loop's header comes after its outer loop's.
        for header in reversed(tidy(function)):
            hoist(function, header, labels)


if __name__ == "__main__":
    licm.main()
