"""Simplifies a control-flow graph: folds branches, jumps past empty blocks, and merges straight lines."""

from common import Graph, predecessors, retarget, tidy

from irlang import Block, Branch, Call, Comment, Const, Function, Goto, Let, Name, Phi, contains, function_pass


def fold_branch(block: Block) -> bool:
    match block.ending:
        case Branch(Const(value), then, otherwise):
            block.body[-1] = Goto(then if value else otherwise)
        case Branch(condition, then, otherwise) if then == otherwise and not contains(condition, Call):
            block.body[-1] = Goto(then)
        case _:
            return False
    return True


def leads_to(source: Block, middle: Block) -> str | None:
    """Where control goes next from `source` through `middle`, if that is known and `middle` does nothing else."""
    if not all(isinstance(statement, Comment) for statement in middle.body[:-1]):
        return None
    match source.ending, middle.ending:
        case _, Goto(target):
            return target
        case Branch(Name(a), if_true, if_false), Branch(Name(b), then, otherwise) if a == b and if_true != if_false:
            return then if if_true == middle.label else otherwise
    return None


def bypass(source: Block, middle: Block, graph: Graph) -> bool:
    target = leads_to(source, middle)
    if target is None or target == middle.label:
        return False
    # A phi has one operand for each predecessor, so it could not tell two edges from one block apart.
    if graph[target].phis and target in source.successors:
        return False
    for phi in graph[target].phis:
        phi.incoming[source.label] = phi.incoming[middle.label]
    retarget(source, middle.label, target)
    return True


def merge(block: Block, graph: Graph) -> bool:
    """Appends a block's only successor to it, if nothing else leads there."""
    if not isinstance(block.ending, Goto) or block.ending.target == next(iter(graph)):
        return False
    follower = graph[block.ending.target]
    if predecessors(graph)[follower.label] != [block.label]:
        return False
    for successor in follower.successors:
        for phi in graph[successor].phis:
            phi.incoming[block.label] = phi.incoming.pop(follower.label)
    copies = [Let(phi.name, phi.incoming[block.label]) for phi in follower.phis]
    block.body[-1:] = [*copies, *(statement for statement in follower.body if not isinstance(statement, Phi))]
    return True


@function_pass
def simplify(function: Function) -> None:
    if not function.blocks:
        return
    graph = tidy(function)
    # Each block has a few turns, since jumps round a cycle of empty blocks could be bypassed for ever.
    for label in list(graph) * 4:
        if label not in graph:
            continue
        block = graph[label]
        if fold_branch(block) or merge(block, graph) or any(bypass(block, graph[s], graph) for s in block.successors):
            graph = tidy(function)


if __name__ == "__main__":
    simplify.main()
