"""Nodes to and from irlang's JSON form. A field has the same name in both, except where this file says otherwise."""

import json
from dataclasses import fields
from typing import Any

from . import expressions as e
from . import statements as s
from .node import Node

Json = dict[str, Any]

#: The expressions whose operands are the items of `args`.
_OPERATORS: dict[str, type[Node]] = {
    "unary": e.Unary, "binary": e.Binary, "convert": e.Convert, "reinterpret": e.Reinterpret, "select": e.Select,
    "if_then_else": e.IfThenElse, "ramp": e.Ramp, "broadcast": e.Broadcast,
}  # fmt: skip
_CLASSES: dict[str, type[Node]] = _OPERATORS | {
    "const": e.Const, "name": e.Name, "load": e.Load, "call": e.Call, "intrinsic": e.Intrinsic, "new": e.New,
    "let_in": e.LetIn, "string": e.String,
    "let": s.Let, "var": s.Var, "assign": s.Assign, "store": s.Store, "allocate": s.Allocate, "free": s.Free,
    "for": s.For, "while": s.While, "if": s.If, "block": s.Scope, "produce": s.Produce, "consume": s.Consume,
    "attr": s.Attr, "break": s.Break, "continue": s.Continue, "return": s.Return, "assert": s.Assert,
    "print": s.Print, "evaluate": s.Evaluate, "blank": s.Comment, "comment": s.Comment,
    "phi": s.Phi, "goto": s.Goto, "branch": s.Branch, "release": s.Release,
}  # fmt: skip
_KINDS = {class_: kind for kind, class_ in _CLASSES.items()}
#: The fields that are written, for each class. A type that follows from the operands is left for irlang to work out.
_WRITTEN = {
    class_: [each.name for each in fields(class_) if each.compare or each.name != "type"]
    for class_ in [*_KINDS, s.Block, s.Param, s.BufferParam, s.Function]
}


def read(text: str | bytes) -> Json:
    """JSON as irlang writes it, with a node in the place of each expression, statement and function."""
    return json.loads(text, object_hook=_node)  # type: ignore[no-any-return]


def write(document: Json) -> str:
    """One line of ASCII, which no code page can spoil."""
    return json.dumps(document, default=_object, separators=(",", ":"))


def _node(found: Json) -> Any:
    """Called for each object, after those inside it."""
    kind = found.get("kind")
    if kind not in _CLASSES:
        return _function(found) if "params" in found else found
    del found["kind"]
    if kind in _OPERATORS:
        found.update(zip(_OPERATORS[kind].PARTS, found.pop("args"), strict=True))
    elif kind == "const" and isinstance(found["value"], str):
        found["value"] = float(found["value"]) if found["type"].startswith("float") else int(found["value"])
    elif kind == "if":
        return _nested_if(found)
    elif kind == "branch":
        found["otherwise"] = found.pop("else")
    elif kind == "phi":
        found["incoming"] = {operand["label"]: operand["value"] for operand in found["incoming"]}
    elif kind in ("load", "call", "intrinsic"):
        operands = "indices" if kind == "load" else "args"
        found[operands] = tuple(found[operands])
    class_ = _CLASSES[kind]
    if not issubclass(class_, e.Expr):
        return class_(**found)
    # Expressions are many, and those from irlang need none of their constructors' checks.
    expr = class_.__new__(class_)
    vars(expr).update(found)
    return expr


def _nested_if(found: Json) -> s.If:
    (first, *others), otherwise = found.pop("arms"), found.pop("else")
    for arm in reversed(others):
        otherwise = [s.If(arm["condition"], arm["body"], otherwise, is_chained=True, at=arm["condition"].at)]
    return s.If(first["condition"], first["body"], otherwise, **found)


def _function(found: Json) -> s.Function:
    found["params"] = [s.BufferParam(**param) if "element" in param else s.Param(**param) for param in found["params"]]
    found["blocks"] = [s.Block(**block) for block in found.get("blocks", [])]
    return s.Function(**found)


def _object(node: Any) -> Json:
    """The object for one node. The JSON library comes back for the nodes inside it."""
    if type(node) not in _WRITTEN:
        raise TypeError(f"{node!r} cannot be part of a program, which holds only nodes and lists of them")
    written = {name: value for name in _WRITTEN[type(node)] if (value := getattr(node, name)) is not None}
    if kind := _KINDS.get(type(node)):
        written["kind"] = kind
    if kind in _OPERATORS:
        written["args"] = [written.pop(part, None) for part in node.PARTS]
    elif kind == "const":
        written["value"] = node.value
    elif kind == "if":
        arms = node.arms()
        written = {"kind": kind, "comment": node.comment, "at": node.at, "else": arms[-1].otherwise}
        written["arms"] = [{"condition": arm.condition, "body": arm.then} for arm in arms]
    elif kind == "branch":
        written["else"] = written.pop("otherwise")
    elif kind == "phi":
        written["incoming"] = [{"label": label, "value": value} for label, value in node.incoming.items()]
    elif kind == "comment" and not node.text:
        written = {"kind": "blank"}
    elif isinstance(node, s.Function):
        if node.blocks and node.body:
            raise ValueError(f"the function `{node.name}` has both a `body` and `blocks`; empty one of them")
        for unused in ("body",) if node.blocks else ("blocks", "closing_comments"):
            del written[unused]
    return written
