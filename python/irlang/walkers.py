"""Visiting and rewriting. Each function takes a node of any kind, or a list of nodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar, overload

from .expressions import Expr
from .node import Node
from .statements import Attr, Block, Consume, For, Function, If, Produce, Scope, Stmt, While

Tree = Node | Sequence[Node]
Kind = TypeVar("Kind", bound=Node)
Other = TypeVar("Other", bound=Node)
Whole = TypeVar("Whole", bound=Tree)
#: Gives what takes a node's place, or None to keep it.
Rule = Callable[[Any], Tree | None]


def children(tree: Tree) -> list[Node]:
    """The nodes directly inside this one, in the order in which they are evaluated."""
    if not isinstance(tree, Node):
        return _as_nodes(tree)
    found: list[Node] = []
    for part in tree.PARTS:
        value = getattr(tree, part)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, dict):
            found += value.values()
        elif value is not None:
            found += _as_nodes(value)
    return found


def _as_nodes(value: Sequence[Node]) -> list[Node]:
    if not isinstance(value, (list, tuple)):
        raise TypeError(f"expected a node such as Name('x') or Const(1), or a list of nodes, but found {value!r}")
    return list(value)


def operands(statement: Stmt) -> list[Expr]:
    """A statement's own expressions, without those of the statements in it."""
    return [child for child in children(statement) if isinstance(child, Expr)]


def map_operands(statement: Stmt, change: Callable[[Expr], Node]) -> None:
    """Puts `change(operand)` in the place of each of a statement's own expressions."""
    map_children(statement, lambda child: change(child) if isinstance(child, Expr) else child)


@overload
def walk(tree: Tree) -> Iterator[Node]: ...
@overload
def walk(tree: Tree, first: type[Kind], second: type[Other], /) -> Iterator[Kind | Other]: ...
@overload
def walk(tree: Tree, *kinds: type[Kind]) -> Iterator[Kind]: ...
def walk(tree: Tree, *kinds: type[Node]) -> Iterator[Node]:
    """The node and all that are inside it, in the order of the text; or only those of some classes."""
    pending = [tree] if isinstance(tree, Node) else children(tree)[::-1]
    while pending:
        node = pending.pop()
        if not kinds or isinstance(node, kinds):
            yield node
        pending += children(node)[::-1]


def contains(tree: Tree, *kinds: type[Node]) -> bool:
    """Whether the node, or any inside it, is of one of these classes."""
    return next(walk(tree, *kinds), None) is not None


def bodies(tree: Tree) -> list[list[Stmt]]:
    """Every list of statements in the tree, inner ones first. To change one, assign to `body[:]`."""
    found: list[list[Stmt]] = []
    for child in children(tree):
        if not isinstance(child, Expr):
            found += bodies(child)
    if isinstance(tree, Node):
        found += direct_bodies(tree)
    elif isinstance(tree, list) and all(isinstance(item, Stmt) for item in tree):
        found.append(tree)
    return found


def direct_bodies(node: Node) -> list[list[Stmt]]:
    """The lists of statements that are fields of the node itself."""
    match node:
        case If():
            return [node.then, node.otherwise]
        case For() | While() | Scope() | Produce() | Consume() | Attr() | Block() | Function(blocks=[]):
            return [node.body]
    return []


@overload
def rewrite(tree: Expr, rule: Rule) -> Expr: ...
@overload
def rewrite(tree: Whole, rule: Rule) -> Whole: ...
def rewrite(tree: Tree, rule: Rule) -> Tree:
    """Calls `rule` on every node, inner ones first, and puts what it returns in the node's place.

    None keeps the node. For a statement or a block, a list puts several in its place, and `[]` removes it.
    Statements and lists are changed in place. An expression cannot be, so use the result.
    """

    def visit(node: Node) -> Tree:
        node = map_children(node, visit)
        result = rule(node)
        return node if result is None else result

    return visit(tree) if isinstance(tree, Node) else _map_part(tree, visit)


def map_children(node: Kind, change: Callable[[Any], Tree]) -> Kind:
    """Puts `change(child)` in the place of each child, for a rewriter that does its own recursion."""
    changed = {}
    for part in node.PARTS:
        old = getattr(node, part)
        new = _map_part(old, change)
        if new is not old:
            changed[part] = new
    if changed and isinstance(node, Expr):
        return replace(node, **changed)
    for part, new in changed.items():
        setattr(node, part, new)
    return node


def _map_part(value: Any, change: Callable[[Any], Tree]) -> Any:
    if value is None:
        return None
    if isinstance(value, Node):
        return _checked(value, change(value))
    if isinstance(value, dict):
        return {label: _checked(operand, change(operand)) for label, operand in value.items()}
    items: list[Node] = []
    for old in _as_nodes(value):
        new = change(old)
        if isinstance(new, (list, tuple)) and not isinstance(old, Expr):
            items += [_checked(old, item) for item in new]
        else:
            items.append(_checked(old, new))
    if isinstance(value, list):
        value[:] = items
        return value
    return value if all(new is old for new, old in zip(items, value, strict=True)) else tuple(items)


def _checked(old: Node, new: Any) -> Any:
    """The replacement, if it is of a kind that can stand where `old` did."""
    if new is old:
        return old
    for kind, noun in ((Expr, "an expression"), (Stmt, "a statement"), (Block, "a block"), (Function, "a function")):
        if isinstance(old, kind) and not isinstance(new, kind):
            raise TypeError(f"`{old}` is {noun}, so {new!r} cannot take its place")
    return new
