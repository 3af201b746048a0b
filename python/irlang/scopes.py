"""Names: which a node mentions, new ones that clash with none, and substitution that respects scopes.

In structured code a `let`, a `var` or an `allocate` lasts to the end of its list, and may hide an outer name. In block
form a name is declared once in its function, so only `let ... in` has a scope.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, overload

from .expressions import Expr, LetIn, Load, Name
from .node import Node
from .statements import Allocate, Assign, Attr, Block, For, Free, Function, Let, Phi, Release, Store, Var
from .walkers import Tree, Whole, children, map_children, walk

_DECLARATIONS = (Let, Var, Allocate, Phi)
_BUFFER_USERS = (Load, Store, Free, Release)
_NAMED = (Name, Assign, Attr, For, LetIn, *_DECLARATIONS)


def names(tree: Tree) -> set[str]:
    """Every variable and buffer that is declared or mentioned, whatever its scope."""
    found: set[str] = set()
    for node in walk(tree):
        if isinstance(node, _NAMED):
            found.add(node.name)
        elif isinstance(node, _BUFFER_USERS):
            found.add(node.buffer)
        elif isinstance(node, Function):
            found.update(node.inputs)
    return found


def fresh_names(tree: Tree, stem: str = "t") -> Iterator[str]:
    """`t0`, `t1` and so on, without the names and labels that the tree has now. Take each with `next`."""
    taken = names(tree) | {block.label for block in walk(tree, Block)}
    return (name for number in count() if (name := f"{stem}{number}") not in taken)


def free_variables(tree: Tree) -> set[str]:
    """The variables and buffers that the tree needs from outside it, whether it reads or assigns them."""
    return _free(tree, counts_assignments=True)


def reads(tree: Tree) -> set[str]:
    """The free variables, without those that are only assigned. A store reads the name of its buffer."""
    return _free(tree, counts_assignments=False)


def _free(tree: Tree, counts_assignments: bool) -> set[str]:
    def of_list(nodes: list[Any]) -> set[str]:
        found: set[str] = set()
        declared: set[str] = set()
        for node in nodes:
            # A phi's operands come from other blocks, so no declaration in this one has hidden them.
            found |= of_node(node) if isinstance(node, Phi) else of_node(node) - declared
            if isinstance(node, _DECLARATIONS):
                declared.add(node.name)
        return found

    def of_node(node: Node) -> set[str]:
        if isinstance(node, Name):
            return {node.name}
        if isinstance(node, LetIn):
            return of_node(node.value) | (of_node(node.result) - {node.name})
        if isinstance(node, For):
            return of_list([node.min, node.extent]) | (of_list(node.body) - {node.name})
        found: set[str] = set()
        for part in node.PARTS:
            value = getattr(node, part)
            if isinstance(value, Node):
                found |= of_node(value)
            elif value is not None:
                found |= of_list(list(value.values()) if isinstance(value, dict) else children(value))
        if isinstance(node, _BUFFER_USERS):
            found.add(node.buffer)
        elif isinstance(node, Attr) or (isinstance(node, Assign) and counts_assignments):
            found.add(node.name)
        elif isinstance(node, Function):
            found -= set(node.inputs)
            found -= {each.name for each in walk(node.blocks) if isinstance(each, (Assign, *_DECLARATIONS))}
        return found

    return of_node(tree) if isinstance(tree, Node) else of_list(children(tree))


@overload
def substitute(tree: Expr, values: Mapping[str, Expr]) -> Expr: ...
@overload
def substitute(tree: Whole, values: Mapping[str, Expr]) -> Whole: ...
def substitute(tree: Tree, values: Mapping[str, Expr]) -> Tree:
    """Puts each value in the place of the free uses of its name, all at once.

    A declaration that would capture a name in one of the values is renamed. A name that is indexed, freed or assigned
    can only be replaced by another `Name`. As with `rewrite`, statements are changed in place. In block form, give it
    a statement, a `Block` or the function: a bare list is taken for structured code.
    """
    return _Substitution(tree, values).apply(tree, dict(values))  # type: ignore[no-any-return]


class _Substitution:
    def __init__(self, tree: Tree, values: Mapping[str, Expr]) -> None:
        self.tree = tree
        #: The names that the values bring with them, which no declaration may hide.
        self.arriving = set().union(*map(free_variables, values.values()))
        self.taken: set[str] | None = None

    def apply(self, tree: Any, values: dict[str, Expr]) -> Any:
        if not values:
            return tree
        if not isinstance(tree, Node):
            return self.in_list(tree, values)
        if isinstance(tree, Name):
            value = values.get(tree.name, tree)
            # A use that is only renamed keeps its type and its place in the source.
            return replace(tree, name=value.name) if isinstance(value, Name) else value
        if isinstance(tree, LetIn):
            name, inner = self.declare(tree.name, values, tree.result)
            return replace(tree, name=name, value=self.apply(tree.value, values), result=self.apply(tree.result, inner))
        if isinstance(tree, For):
            tree.name, inner = self.declare(tree.name, values, tree.body)
            tree.min, tree.extent = self.apply(tree.min, values), self.apply(tree.extent, values)
            self.in_list(tree.body, inner)
            return tree
        if isinstance(tree, Load) and tree.buffer in values:
            tree = replace(tree, buffer=_plain_name(tree.buffer, values, tree))
        elif isinstance(tree, (Store, Free, Release)):
            tree.buffer = _plain_name(tree.buffer, values, tree)
        elif isinstance(tree, (Assign, Attr)):
            tree.name = _plain_name(tree.name, values, tree)

        if isinstance(tree, (Expr, Phi, Block)):
            return map_children(tree, lambda child: self.apply(child, values))
        for part in tree.PARTS:
            if getattr(tree, part) is not None:
                setattr(tree, part, self.apply(getattr(tree, part), values))
        return tree

    def in_list(self, nodes: Any, values: dict[str, Expr]) -> Any:
        result = children(nodes)
        for index, node in enumerate(result):
            result[index] = self.apply(node, values)
            if isinstance(node, (Let, Var, Allocate)) and (node.name in values or node.name in self.arriving):
                node.name, values = self.declare(node.name, values, result[index + 1 :])
        if not isinstance(nodes, list):
            return tuple(result)
        nodes[:] = result
        return nodes

    def declare(self, name: str, values: dict[str, Expr], scope: Tree) -> tuple[str, dict[str, Expr]]:
        """The spelling that a declaration must now have, and the values that hold in its scope."""
        values = {key: value for key, value in values.items() if key != name}
        if name not in self.arriving:
            return name, values
        used = free_variables(scope)
        if not any(name in free_variables(value) for key, value in values.items() if key in used):
            return name, values
        if self.taken is None:
            self.taken = names(self.tree) | self.arriving
        fresh = next(each for number in count(1) if (each := f"{name}.{number}") not in self.taken)
        self.taken.add(fresh)
        return fresh, values | {name: Name(fresh)}


def _plain_name(name: str, values: dict[str, Expr], user: Node) -> str:
    value = values.get(name, Name(name))
    if not isinstance(value, Name):
        raise TypeError(f"only a name can take the place of `{name}` in `{user}`, and `{value}` is not one")
    return value.name
