"""Nodes as .hir text. The text means the same as the nodes; `irlang fmt` may lay it out a little differently."""

from collections.abc import Iterable
from enum import Enum

from . import expressions as e
from . import statements as s
from .node import Node
from .walkers import children

#: The binary operators, from those that bind most loosely.
_LEVELS = ["||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %"]
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, start=1) for op in ops.split()}
_LET, _COMPARISON, _UNARY = 0, _PRECEDENCE["=="], len(_LEVELS) + 1
#: The types that a literal has with no prefix.
_PLAIN_TYPES = (None, "bool", "int32", "float32", "float64")
#: How the names start of the built-ins whose operands leave the result's type open.
_STATE_THEIR_TYPE = ("saturating_cast", "extract_bits", "vector_reduce_")
_ESCAPES = {code: f"\\u{{{code:x}}}" for code in [*range(32), 127]}
_ESCAPES |= str.maketrans({"\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\"})


class _Place(Enum):
    """What the text around a literal says about its type."""

    RIGHT_TYPE = 1
    NOTHING = 2
    PERHAPS_WRONG_TYPE = 3


def text_of(node: Node) -> str:
    if isinstance(node, e.Expr):
        return _expr(node)
    if isinstance(node, s.Stmt):
        return "\n".join(_statement(node))
    if isinstance(node, s.Block):
        return "\n".join(_block(node))
    if isinstance(node, (s.Param, s.BufferParam)):
        return _param(node)
    if isinstance(node, s.Function):
        return "\n".join(_function(node))
    return "\n\n".join(map(text_of, children(node)))


def _function(function: s.Function) -> list[str]:
    blocks = [line for block in function.blocks for line in _block(block)] + _lines(function.closing_comments)
    if function.bare and (function.blocks or any(not isinstance(each, s.Comment) for each in function.body)):
        return _lines(function.comments) + _lines(function.body) + blocks
    returns = f" -> {function.returns}" if function.returns else ""
    header = f"func {function.name}({', '.join(map(_param, function.params))}){returns} {{"
    return [*_lines(function.comments), header, *_indented(function.body), *blocks, "}"]


def _param(param: s.Param | s.BufferParam) -> str:
    if isinstance(param, s.BufferParam):
        return f"{param.name}: {'out ' if param.out else ''}{param.element}[{_list(param.extents)}]"
    default = "" if param.default is None else f" = {_typed(param.default)}"
    return f"{param.name}: {param.type}{default}"


def _block(block: s.Block) -> list[str]:
    return [*_lines(block.comments), _commented(f"{block.label}:", block.comment), *_indented(block.body)]


def _lines(statements: list[s.Stmt]) -> list[str]:
    lines = [line for statement in statements for line in _statement(statement)]
    return lines[1:] if lines[:1] == [""] else lines


def _indented(statements: list[s.Stmt]) -> list[str]:
    return [line and f"  {line}" for line in _lines(statements)]


def _commented(line: str, comment: str | None) -> str:
    return f"{line} {comment}" if comment else line


def _statement(statement: s.Stmt) -> list[str]:
    header = _header(statement)
    if isinstance(statement, s.If):
        arms = statement.arms()
        lines = [_commented(f"{header} {{", statement.comment), *_indented(statement.then)]
        for arm in arms[1:]:
            lines += [f"}} else {_header(arm)} {{", *_indented(arm.then)]
        if arms[-1].otherwise:
            lines += ["} else {", *_indented(arms[-1].otherwise)]
        return [*lines, "}"]
    if isinstance(statement, (s.For, s.While, s.Scope, s.Produce, s.Consume, s.Attr)):
        return [_commented(f"{header} {{".lstrip(), statement.comment), *_indented(statement.body), "}"]
    return [_commented(header, statement.comment)]


def _header(statement: s.Stmt) -> str:
    """The statement up to its first brace."""
    match statement:
        case s.Let(name, value, type_) | s.Var(name, value, type_):
            keyword = "let" if isinstance(statement, s.Let) else "var"
            if type_ and _is_bare(value) and not (type_ in _PLAIN_TYPES and value.type == type_):
                return f"{keyword} {name}: {type_} = {_typed(value)}"
            return f"{keyword} {name} = {_expr(value)}"
        case s.Assign(name, value):
            return f"{name} = {_expr(value)}"
        case s.Store(buffer, indices, value, predicate):
            prefix = "" if predicate is None else f"predicate ({_expr(predicate)}) "
            return f"{prefix}{buffer}[{_list(indices)}] = {_typed(value)}"
        case s.Allocate(name, element, extents, memory, condition):
            sizes = [_expr(size) if isinstance(size, (e.Name, e.Const)) else f"({_expr(size)})" for size in extents]
            text = f"allocate {name}[{' * '.join([element, *sizes])}]" + (f" in {memory}" if memory else "")
            return text if condition is None else f"{text} if {_expr(condition)}"
        case s.Free(buffer):
            return f"free {buffer}"
        case s.For(name, start, extent, _, mode, device):
            return f"{mode or 'for'}{f'<{device}>' if device else ''} ({name}, {_list([start, extent])})"
        case s.While(condition):
            return f"while ({_expr(condition)})"
        case s.If(condition):
            return f"if ({_expr(condition)})"
        case s.Scope():
            return ""
        case s.Produce(label):
            return f"produce {label}"
        case s.Consume(label):
            return f"consume {label}"
        case s.Attr(name, key, value):
            return f"attr ({name}, {_quoted(key)}, {_expr(value)})"
        case s.Break():
            return "break"
        case s.Continue():
            return "continue"
        case s.Return(result):
            return "return" if result is None else f"return {_typed(result)}"
        case s.Assert(condition, message):
            return f"assert({_expr(condition)}, {_quoted(message)})"
        case s.Print(args):
            return f"print({_list(args)})"
        case s.Evaluate(value):
            return _expr(value)
        case s.Comment(text):
            return text
        case s.Phi(name, type_, incoming):
            operands = ", ".join(f"{label}: {_typed(value)}" for label, value in incoming.items())
            return f"let {name}: {type_} = phi({operands})"
        case s.Goto(target):
            return f"goto {target}"
        case s.Branch(condition, then, otherwise):
            return f"if ({_expr(condition)}) goto {then} else goto {otherwise}"
        case s.Release(buffer):
            return f"release {buffer}"
    raise TypeError(f"{statement!r} is not a statement")


def _is_bare(expr: e.Expr) -> bool:
    """Whether, written with no prefixes, it would take the type of its place."""
    return isinstance(expr, e.Const) or (isinstance(expr, e.Select) and _is_bare(expr.then) and _is_bare(expr.otherwise))


def _beside(other: e.Expr, place: _Place = _Place.NOTHING) -> _Place:
    """The place of an operand that has the same type as `other`."""
    return place if _is_bare(other) else _Place.RIGHT_TYPE


def _typed(expr: e.Expr) -> str:
    return _expr(expr, _Place.RIGHT_TYPE)


def _list(exprs: Iterable[e.Expr], place: _Place = _Place.NOTHING) -> str:
    return ", ".join(_expr(expr, place) for expr in exprs)


def _pair(first: e.Expr, second: e.Expr, place: _Place = _Place.NOTHING) -> str:
    return f"{_expr(first, _beside(second, place))}, {_expr(second, _beside(first, place))}"


def _operand(expr: e.Expr, loosest: int, place: _Place = _Place.NOTHING) -> str:
    """In parentheses, if it binds more loosely than that precedence."""
    own = _LET if isinstance(expr, e.LetIn) else _UNARY
    if isinstance(expr, e.Binary):
        own = _PRECEDENCE.get(expr.op, _UNARY)
    return f"({_expr(expr, place)})" if own < loosest else _expr(expr, place)


def _expr(expr: e.Expr, place: _Place = _Place.NOTHING) -> str:
    match expr:
        case e.Name(name):
            return name
        case e.Const():
            return _literal(expr, place)
        case e.Binary(op, left, right) if op in _PRECEDENCE:
            own = _PRECEDENCE[op]
            first = _operand(left, own + 1 if own == _COMPARISON else own, _beside(right))
            return first + (op if op in "*/" else f" {op} ") + _operand(right, own + 1, _beside(left))
        case e.Binary(op, left, right):
            return f"{op}({_pair(left, right)})"
        case e.Unary("-", e.Const() | e.Unary() as operand):
            # Without parentheses, the sign would become part of a literal.
            return f"-({_expr(operand)})"
        case e.Unary(op, operand):
            return op + _operand(operand, _UNARY)
        case e.Convert(type_, operand):
            return f"{type_}({_expr(operand)})"
        case e.Reinterpret(type_, operand):
            return f"reinterpret<{type_}>({_expr(operand)})"
        case e.Select(condition, then, otherwise):
            return f"select({_expr(condition)}, {_pair(then, otherwise, place)})"
        case e.IfThenElse(condition, then, otherwise):
            return f"if_then_else({_expr(condition)}, {_pair(then, otherwise)})"
        case e.Ramp(base, stride, count):
            return f"ramp({_pair(base, stride)}, {count})"
        case e.Broadcast(value, count):
            return f"x{count}({_expr(value)})"
        case e.Load(buffer, indices, predicate):
            access = f"{buffer}[{_list(indices)}]"
            return access if predicate is None else f"({access} if {_expr(predicate)})"
        case e.Call(function, args):
            return f"{function}({_list(args, _Place.RIGHT_TYPE)})"
        case e.Intrinsic(function, args, result):
            prefix = f"({result})" if result and function.startswith(_STATE_THEIR_TYPE) else ""
            # Where a built-in takes operands of several types, a bare literal may not get that of the others.
            is_plain = len({arg.type for arg in args}) == 1
            return f"{prefix}{function}({_list(args, _Place.NOTHING if is_plain else _Place.PERHAPS_WRONG_TYPE)})"
        case e.New(element, extent):
            return f"new {element}[{_expr(extent)}]"
        case e.LetIn(name, value, body):
            return f"let {name} = {_operand(value, _LET + 1)} in {_expr(body)}"
        case e.String(text):
            return _quoted(text)
    raise TypeError(f"{expr!r} is not an expression; a number is Const(1), and a variable Name('x')")


def _literal(const: e.Const, place: _Place) -> str:
    value, type_ = const.value, const.type
    if value is None:
        digits = "null"
    elif isinstance(value, bool):
        digits = "true" if value else "false"
    elif isinstance(value, float) or (type_ or "").startswith("float"):
        digits = repr(float(value)) + ("f" if (type_ or "").startswith("float32") else "")
    else:
        digits = hex(value) if const.hex else str(value)
    needs_prefix = place == _Place.PERHAPS_WRONG_TYPE or (place == _Place.NOTHING and type_ not in _PLAIN_TYPES)
    return f"({type_}){digits}" if type_ and needs_prefix else digits


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'
