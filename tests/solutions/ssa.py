"""Pruned SSA form, with phis on the iterated dominance frontiers of each variable's definitions."""

from common import Graph, Sets, dominators, liveness, named_by, predecessors, tidy

from irlang import Assign, Function, Let, Name, Phi, Var, fresh_names, function_pass, substitute

# From each variable to its current version.
Versions = dict[str, Name]


def frontiers(graph: Graph, dom: Sets) -> Sets:
    frontier: Sets = {label: set() for label in graph}
    for label, sources in predecessors(graph).items():
        strict = dom[label] - {label}
        for source in sources:
            for runner in dom[source] - strict:
                frontier[runner].add(label)
    return frontier


def place_phis(graph: Graph, dom: Sets) -> None:
    frontier = frontiers(graph, dom)
    sources = predecessors(graph)
    live_in, _ = liveness(graph)
    sites: Sets = {}
    types = {}
    for label, block in graph.items():
        for statement in block.body:
            if isinstance(statement, (Var, Assign)):
                sites.setdefault(statement.name, set()).add(label)
                types[statement.name] = str(statement.value.type)
    for name, labels in sites.items():
        joins: set[str] = set()
        work = list(labels)
        while work:
            for join in frontier[work.pop()] - joins:
                joins.add(join)
                work.append(join)
        for join in joins:
            if name in live_in[join]:
                graph[join].body.insert(0, Phi(name, types[name], {source: Name(name) for source in sources[join]}))


@function_pass
def to_ssa(function: Function) -> None:
    if not function.blocks:
        return
    graph = tidy(function)
    dom = dominators(graph)
    fresh = {name: fresh_names(function, f"{name}.") for name in named_by(function, Var, Assign)}
    place_phis(graph, dom)

    def rename(label: str, inherited: Versions) -> None:
        versions = dict(inherited)
        block = graph[label]
        for index, statement in enumerate(block.body):
            match statement:
                case Phi(name):
                    if name in fresh:
                        statement.name = next(fresh[name])
                        versions[name] = Name(statement.name)
                case Var(name, value) | Assign(name, value):
                    block.body[index] = let = Let(next(fresh[name]), substitute(value, versions))
                    versions[name] = Name(let.name)
                case _:
                    substitute(statement, versions)
        for successor in block.successors:
            for phi in graph[successor].phis:
                phi.incoming[label] = substitute(phi.incoming[label], versions)
        for child in graph:
            if dom[child] - {child} == dom[label]:
                rename(child, versions)

    rename(next(iter(graph)), {})


if __name__ == "__main__":
    to_ssa.main()
