"""Reaching definitions, as `irlang show reaching --json` gives them."""

from common import DEFINITIONS, predecessors, reachable

from irlang import Block, Facts, Function, analysis

# A name, and the place that defines it.
Definition = tuple[str, str]


def last_definitions(block: Block) -> dict[str, str]:
    """The place of the block's last definition of each name."""
    return {
        statement.name: f"{block.label}#{index}"
        for index, statement in enumerate(block.body)
        if isinstance(statement, DEFINITIONS)
    }


def spell(definitions: set[Definition]) -> list[str]:
    return [f"{name}@{place}" for name, place in definitions]


@analysis
def reaching(function: Function) -> Facts:
    graph = reachable(function)
    sources = predecessors(graph)
    params = {(name, "param") for name in function.inputs}
    last = {label: last_definitions(block) for label, block in graph.items()}
    reach_in: dict[str, set[Definition]] = {}
    reach_out: dict[str, set[Definition]] = {label: set() for label in graph}
    before = None
    while reach_out != before:
        before = dict(reach_out)
        for label in graph:
            reach_in[label] = params.union(*(reach_out[source] for source in sources[label]))
            survivors = {(name, place) for name, place in reach_in[label] if name not in last[label]}
            reach_out[label] = survivors | set(last[label].items())
    return {label: {"in": spell(reach_in[label]), "out": spell(reach_out[label])} for label in graph}


if __name__ == "__main__":
    reaching.main()
