"""Dominators, immediate dominators and dominance frontiers, as `irlang show dom --json` gives them."""

from common import Sets, dominators, predecessors, reachable

from irlang import Facts, Function, analysis


@analysis
def dominance(function: Function) -> Facts:
    graph = reachable(function)
    dom = dominators(graph)
    strict = {label: dom[label] - {label} for label in graph}
    frontier: Sets = {label: set() for label in graph}
    for label, sources in predecessors(graph).items():
        for source in sources:
            for dominator in dom[source] - strict[label]:
                frontier[dominator].add(label)
    return {
        label: {
            "dom": dom[label],
            "idom": [nearest for nearest in strict[label] if dom[nearest] == strict[label]],
            "frontier": frontier[label],
        }
        for label in graph
    }


if __name__ == "__main__":
    dominance.main()
