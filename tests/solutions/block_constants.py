"""Conditional constant propagation on block form, for scalar integers and booleans."""

from common import INTEGERS, OPERATORS, Graph, tidy, wrap

from irlang import (
    Assign,
    Binary,
    Block,
    Branch,
    Const,
    Expr,
    Function,
    Goto,
    Let,
    LetIn,
    Name,
    Node,
    Phi,
    Stmt,
    Var,
    function_pass,
    map_children,
)

# The names that are constant at some point. Any other varies.
Known = dict[str, int]

FOLDS = OPERATORS | {"min": min, "max": max}


def evaluate(node: Expr, known: Known) -> int | None:
    if node.type not in (*INTEGERS, "bool"):
        return None
    match node:
        case Const(int(value)):
            return int(value)
        case Name(name):
            return known.get(name)
        case Binary(op, left, right, str(type_)) if op in FOLDS:
            a, b = evaluate(left, known), evaluate(right, known)
            if a is not None and b is not None:
                result = int(FOLDS[op](a, b))
                return result if type_ == "bool" else wrap(result, type_)
    return None


def define(known: Known, name: str, value: int | None) -> None:
    known.pop(name, None)
    if value is not None:
        known[name] = value


def step(statement: Stmt, known: Known) -> None:
    if isinstance(statement, (Let, Var, Assign)):
        define(known, statement.name, evaluate(statement.value, known))


def edges(block: Block, known: Known) -> list[tuple[str, Known]]:
    """The edges that can be taken from a block's end, and what is known on each."""
    match block.ending:
        case Branch(condition, then, otherwise) if (value := evaluate(condition, known)) is not None:
            return [(then if value else otherwise, known)]
        case Branch(Name(name), then, otherwise):
            return [(then, known | {name: 1}), (otherwise, known | {name: 0})]
    return [(successor, known) for successor in block.successors]


def meet(a: Known, b: Known) -> Known:
    return {name: value for name, value in a.items() if b.get(name) == value}


def solve(graph: Graph) -> dict[str, Known]:
    """What is known after the phis of each block that can run."""
    entry = next(iter(graph))
    known_in: dict[str, Known] = {entry: {}}
    work = [entry]
    while work:
        label = work.pop(0)
        known = dict(known_in[label])
        for statement in graph[label].body:
            step(statement, known)
        for target, on_edge in edges(graph[label], known):
            arriving = dict(on_edge)
            for phi in graph[target].phis:
                define(arriving, phi.name, evaluate(phi.incoming[label], on_edge))
            merged = meet(known_in[target], arriving) if target in known_in else arriving
            if merged != known_in.get(target):
                known_in[target] = merged
                if target not in work:
                    work.append(target)
    return known_in


def fold(node: Node, known: Known) -> Node:
    if isinstance(node, Expr) and (value := evaluate(node, known)) is not None:
        return Const(bool(value) if node.type == "bool" else value, node.type)
    if isinstance(node, (Phi, LetIn)):
        return node
    return map_children(node, lambda child: fold(child, known))


@function_pass
def propagate(function: Function) -> None:
    if not function.blocks:
        return
    graph = tidy(function)
    for label, known in solve(graph).items():
        block = graph[label]
        for statement in block.body:
            fold(statement, known)
            step(statement, known)
        match block.ending:
            case Branch(Const(value), then, otherwise):
                block.body[-1] = Goto(then if value else otherwise)
    tidy(function)


if __name__ == "__main__":
    propagate.main()
