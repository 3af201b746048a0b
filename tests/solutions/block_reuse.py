"""Global copy propagation and common subexpression elimination on block form, by one analysis.

A fact says that a name holds the value of an expression. It is available where it holds on every path.
"""

from typing import NamedTuple

from common import DEFINITIONS, Graph, predecessors, tidy

from irlang import (
    Assign,
    Call,
    Const,
    Expr,
    Function,
    Let,
    LetIn,
    Load,
    Name,
    New,
    Node,
    Phi,
    Stmt,
    Store,
    Var,
    contains,
    function_pass,
    map_children,
    reads,
)


class Fact(NamedTuple):
    holder: str
    value: Expr
    operands: frozenset[str]
    has_load: bool


def generated(statement: Stmt) -> set[Fact]:
    if not isinstance(statement, (Let, Var, Assign)) or contains(statement, Call, New, LetIn):
        return set()
    name, value = statement.name, statement.value
    if name in reads(value):
        return set()
    return {Fact(name, value, frozenset(reads(value)), contains(value, Load))}


def without_loads(facts: set[Fact]) -> set[Fact]:
    return facts - {fact for fact in facts if fact.has_load}


def transfer(statement: Stmt, facts: set[Fact]) -> set[Fact]:
    if contains(statement, Store, Call):
        facts = without_loads(facts)
    if isinstance(statement, DEFINITIONS):
        facts = facts - {fact for fact in facts if statement.name == fact.holder or statement.name in fact.operands}
    return facts | generated(statement)


def solve(graph: Graph) -> dict[str, set[Fact]]:
    """The facts that are available into each block."""
    entry = next(iter(graph))
    sources = predecessors(graph)
    facts_in: dict[str, set[Fact]] = {}
    # A block that is not here yet has not been visited, and rules nothing out.
    facts_out: dict[str, set[Fact]] = {}
    before = None
    while facts_out != before:
        before = dict(facts_out)
        for label, block in graph.items():
            arriving = [facts_out[source] for source in sources[label] if source in facts_out]
            facts = facts_in[label] = set() if label == entry else set.intersection(*arriving)
            for statement in block.body:
                facts = transfer(statement, facts)
            facts_out[label] = facts
    return facts_in


def reuse_in(node: Node, facts: set[Fact]) -> Node:
    match node:
        case Phi() | LetIn() | Const():
            return node
        case Name(name):
            sources = [fact.value.name for fact in facts if fact.holder == name and isinstance(fact.value, Name)]
            return Name(min(sources)) if sources else node
        case Expr() if holders := [fact.holder for fact in facts if fact.value == node]:
            return Name(min(holders))
    return map_children(node, lambda child: reuse_in(child, facts))


@function_pass
def reuse(function: Function) -> None:
    if not function.blocks:
        return
    graph = tidy(function)
    for label, facts in solve(graph).items():
        for statement in graph[label].body:
            after = transfer(statement, facts)
            # A call may write a buffer before the same statement loads from it.
            reuse_in(statement, without_loads(facts) if contains(statement, Call) else facts)
            facts = after


if __name__ == "__main__":
    reuse.main()
