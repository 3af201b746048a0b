"""Dead code elimination on structured code: unread values, overwritten stores, and what they leave empty."""

from dataclasses import replace

from common import named_by

from irlang import (
    Allocate,
    Assert,
    Assign,
    Attr,
    Break,
    Call,
    Comment,
    Consume,
    Continue,
    Evaluate,
    For,
    Free,
    Function,
    If,
    Let,
    Load,
    Name,
    Node,
    Print,
    Produce,
    Program,
    Scope,
    Stmt,
    Store,
    Var,
    While,
    bodies,
    contains,
    direct_bodies,
    names,
    operands,
    program_pass,
    reads,
    walk,
)

# The names that are live where a `Break` and a `Continue` go.
Jumps = dict[type[Stmt], set[str]]

# The functions that do more than return a value.
noisy: set[str] = set()


def has_effect(node: Node) -> bool:
    return any(call.function in noisy for call in walk(node, Call))


def find_noisy(functions: list[Function]) -> None:
    noisy.update(function.name for function in functions if contains(function, Print, Assert, Store, Free))
    while callers := {function.name for function in functions if has_effect(function)} - noisy:
        noisy.update(callers)


def sweep_loop(loop: For | While, after: set[str]) -> tuple[Stmt, set[str]]:
    head = after | (reads(loop.condition) if isinstance(loop, While) else set())
    while True:
        body, live = sweep(loop.body, head, {Break: after, Continue: head})
        if isinstance(loop, For):
            live = live - {loop.name}
        if live <= head:
            return replace(loop, body=body), head
        head = head | live


def sweep_inside(statement: Stmt, after: set[str], jumps: Jumps) -> tuple[Stmt, set[str]]:
    """The statement with only the needed ones in it, and the names that are live once its own operands are read."""
    match statement:
        case For() | While():
            return sweep_loop(statement, after)
        case If():
            then, live_in_then = sweep(statement.then, after, jumps)
            otherwise, live_in_otherwise = sweep(statement.otherwise, after, jumps)
            return replace(statement, then=then, otherwise=otherwise), live_in_then | live_in_otherwise
        case Scope() | Produce() | Consume() | Attr():
            body, live = sweep(statement.body, after, jumps)
            return replace(statement, body=body), live
        case Break() | Continue():
            return statement, jumps[type(statement)]
    return statement, after


def is_unused(statement: Stmt, live: set[str], later: list[Stmt]) -> bool:
    match statement:
        case Let(name) | Assign(name):
            return name not in live
        case Var(name):
            # An assignment needs its declaration, even if the first value is never read.
            return name not in live and name not in named_by(later, Assign, Attr)
        case If() | For() | Scope():
            return not any(direct_bodies(statement))
    return isinstance(statement, Evaluate)


def own_reads(statement: Stmt) -> set[str]:
    """The names that a statement reads, without those that the statements in it do."""
    if isinstance(statement, Attr):
        return {statement.name}
    return reads(operands(statement) if direct_bodies(statement) else statement)


def sweep(body: list[Stmt], after: set[str], jumps: Jumps) -> tuple[list[Stmt], set[str]]:
    """The statements that are needed, and the names that are live before them.

    A loop is swept until its live names settle, so this leaves the statements that it is given as they are.
    """
    outer = after.union(*jumps.values())
    live = after
    kept: list[Stmt] = []
    for original in reversed(body):
        statement, live = sweep_inside(original, live, jumps)
        is_needed = not is_unused(statement, live, kept) or has_effect(statement)
        match statement:
            case Assign(name):
                live = live - {name}
            case Let(name) | Var(name) | Allocate(name):
                # Above its declaration, the name means the variable that it hid.
                live = (live - {name}) | (outer & {name})
        if is_needed:
            kept.insert(0, statement)
            live = live | own_reads(statement)
    return kept, live


def drop_overwritten_stores(body: list[Stmt]) -> None:
    # Each place that is stored to before anything can read it, written as a load from there.
    overwritten: set[Load] = set()
    for statement in body[::-1]:
        match statement:
            case Store(buffer, indices) if Load(buffer, indices) in overwritten and not has_effect(statement):
                body.remove(statement)
                continue
            case Store(buffer, indices, predicate=None):
                overwritten.add(Load(buffer, indices))
            case Let(name) | Var(name) | Assign(name):
                overwritten = {place for place in overwritten if name not in names(place)}
            case Store() | Print() | Comment():
                pass
            case _:
                overwritten.clear()
        if contains(statement, Load, Call):
            overwritten.clear()


def drop_unread_buffers(function: Function) -> None:
    """Drops the stores to each local buffer that nothing loads from, or refers to."""
    others = named_by(function, Let, Var) | set(function.inputs)
    used = {load.buffer for load in walk(function, Load)} | named_by(function, Name)
    unread = named_by(function, Allocate) - others - used

    def is_dead_store(statement: Stmt) -> bool:
        return isinstance(statement, Store) and statement.buffer in unread and not has_effect(statement)

    for body in bodies(function):
        body[:] = [statement for statement in body if not is_dead_store(statement)]


@program_pass
def dce(program: Program) -> None:
    find_noisy(program.functions)
    for function in program.functions:
        if not function.blocks:
            drop_unread_buffers(function)
            for body in bodies(function):
                drop_overwritten_stores(body)
            function.body, _ = sweep(function.body, set(), {})


if __name__ == "__main__":
    dce.main()
