"""What the solutions share and the library leaves to you: irlang's arithmetic, and analyses of a graph of blocks."""

import operator
from collections.abc import Callable
from typing import Any

from irlang import (
    Allocate,
    Assign,
    Attr,
    Binary,
    Block,
    Branch,
    Broadcast,
    Convert,
    Expr,
    For,
    Function,
    Goto,
    IfThenElse,
    Intrinsic,
    Let,
    LetIn,
    Name,
    Node,
    Phi,
    Ramp,
    Reinterpret,
    Select,
    Tree,
    Unary,
    Var,
    children,
    reads,
    walk,
)

# Each block, by its label. The entry is the first.
Graph = dict[str, Block]
Sets = dict[str, set[str]]

DEFINITIONS = (Let, Var, Assign, Allocate, Phi)
ARITHMETIC = (Unary, Binary, Convert, Reinterpret, Select, IfThenElse, Ramp, Broadcast, Intrinsic)

FLOATS = ("float32", "float64")
# The least value of each integer type, and how many it has.
INTEGERS = {f"uint{bits}": (0, 2**bits) for bits in (8, 16, 32, 64)}
INTEGERS |= {f"int{bits}": (-(2 ** (bits - 1)), 2**bits) for bits in (8, 16, 32, 64)}

# The operators that Python computes as irlang does, once the result is wrapped or rounded.
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def wrap(value: int, type_: str) -> int:
    least, size = INTEGERS[type_]
    return (value - least) % size + least


def named_by(
    tree: Tree, *kinds: type[Let | Var | Assign | Allocate | Phi | For | LetIn | Attr | Name]
) -> set[str]:
    """The `name` of each node of these classes."""
    return {node.name for node in walk(tree, *kinds)}


def defined(tree: Node) -> set[str]:
    """The names that are declared or assigned anywhere in a node."""
    return named_by(tree, *DEFINITIONS, For, LetIn)


def sure_operands(node: Expr) -> list[Node]:
    """The operands that are evaluated whenever the expression is."""
    match node:
        case IfThenElse(first) | Binary("&&" | "||", first):
            return [first]
    return children(node)


def predecessors(graph: Graph) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {label: [] for label in graph}
    for label, block in graph.items():
        for successor in block.successors:
            found[successor].append(label)
    return found


def reachable(function: Function) -> Graph:
    """The blocks that a path from the entry reaches, in reverse postorder."""
    blocks = {block.label: block for block in function.blocks}
    seen: set[str] = set()
    postorder = []

    def visit(label: str) -> None:
        seen.add(label)
        for successor in blocks[label].successors:
            if successor not in seen:
                visit(successor)
        postorder.append(label)

    visit(function.blocks[0].label)
    return {label: blocks[label] for label in reversed(postorder)}


def tidy(function: Function) -> Graph:
    """Drops unreachable blocks, and the operands of phis for edges that are gone."""
    graph = reachable(function)
    function.blocks = list(graph.values())
    for label, sources in predecessors(graph).items():
        for phi in graph[label].phis:
            phi.incoming = {source: phi.incoming[source] for source in sources}
    return graph


def retarget(block: Block, old: str, new: str) -> None:
    match ending := block.ending:
        case Goto(target) if target == old:
            ending.target = new
        case Branch(_, then, otherwise):
            ending.then = new if then == old else then
            ending.otherwise = new if otherwise == old else otherwise


def split_edge(function: Function, source: Block, target: Block, label: str) -> Block:
    """Puts an empty block with this label on an edge, and returns it."""
    middle = Block(label, [Goto(target.label)])
    function.blocks.append(middle)
    retarget(source, target.label, label)
    for phi in target.phis:
        phi.incoming[label] = phi.incoming.pop(source.label)
    return middle


def dominators(graph: Graph) -> Sets:
    entry, *others = graph
    sources = predecessors(graph)
    dom = {entry: {entry}} | {label: set(graph) for label in others}
    before = None
    while dom != before:
        before = dict(dom)
        for label in others:
            dom[label] = {label} | set.intersection(*(dom[source] for source in sources[label]))
    return dom


def liveness(graph: Graph) -> tuple[Sets, Sets]:
    """The names that are live into each block, and out of it."""
    gen: Sets = {label: set() for label in graph}
    kill: Sets = {label: set() for label in graph}
    live_out: Sets = {label: set() for label in graph}
    for label, block in graph.items():
        for statement in block.body:
            if isinstance(statement, Phi):
                # A phi's operand is read at the end of the block that it comes from.
                for source, operand in statement.incoming.items():
                    live_out[source] |= reads(operand)
            else:
                gen[label] |= reads(statement) - kill[label]
            if isinstance(statement, DEFINITIONS):
                kill[label].add(statement.name)
    live_in: Sets = {}
    before = None
    while live_in != before:
        before = dict(live_in)
        for label, block in reversed(graph.items()):
            for successor in block.successors:
                live_out[label] |= live_in.get(successor, set())
            live_in[label] = gen[label] | (live_out[label] - kill[label])
    return live_in, live_out
