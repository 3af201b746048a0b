"""Inlines, one level deep, the structured functions that take no buffer and return only at their end."""

from copy import deepcopy

from irlang import (
    Allocate,
    Assign,
    BufferParam,
    Call,
    Comment,
    Evaluate,
    Expr,
    For,
    Function,
    Let,
    LetIn,
    Name,
    Program,
    Return,
    Stmt,
    Var,
    bodies,
    contains,
    fresh_names,
    map_operands,
    program_pass,
    rewrite,
    substitute,
    walk,
)


def can_inline(function: Function) -> bool:
    if function.blocks or any(isinstance(param, BufferParam) for param in function.params):
        return False
    # A local buffer would outlive the call, and a copy of a parallel loop would copy its races.
    if contains(function, Allocate) or any(loop.mode for loop in walk(function, For)):
        return False
    body = function.body
    ends_in_return = bool(body) and isinstance(body[-1], Return)
    if contains(body[:-1] if ends_in_return else body, Return):
        return False
    return ends_in_return or function.returns is None


class Inliner:
    def __init__(self, program: Program) -> None:
        self.callees = {function.name: deepcopy(function) for function in program.functions if can_inline(function)}
        self.fresh = fresh_names(program, "inlined")

    def instantiate(self, call: Call) -> tuple[list[Stmt], Expr | None]:
        """The statements that do what a call does, and then the expression for its result."""
        callee = self.callees[call.function]
        body = [deepcopy(statement) for statement in callee.body if not isinstance(statement, Comment)]
        lets = [Let(next(self.fresh), arg) for arg in call.args]
        substitute(body, {param.name: Name(let.name) for param, let in zip(callee.params, lets)})
        # The callee's outermost declarations join a list of the caller's, where they must hide nothing.
        for index, statement in enumerate(body):
            if isinstance(statement, (Let, Var)):
                old_name, statement.name = statement.name, next(self.fresh)
                substitute(body[index + 1 :], {old_name: Name(statement.name)})
        match body:
            case [*work, Return(result)]:
                return [*lets, *work], result
        return [*lets, *body], None

    def expression(self, node: Expr) -> Expr | None:
        """A callee of nothing but `let`s becomes a `let ... in`, which can stand wherever the call did."""
        if not isinstance(node, Call) or node.function not in self.callees:
            return None
        statements, result = self.instantiate(node)
        for statement in reversed(statements):
            if result is None or not isinstance(statement, Let):
                return None
            result = LetIn(statement.name, statement.value, result)
        return result

    def statement(self, statement: Stmt) -> list[Stmt]:
        """The statements that take the place of one."""
        if isinstance(statement, (Let, Var, Assign, Return, Evaluate)):
            call = statement.value
            if isinstance(call, Call) and call.function in self.callees:
                statements, result = self.instantiate(call)
                if result is None:
                    return statements
                if isinstance(statement, Evaluate):
                    return [*statements, Let(next(self.fresh), result)]
                statement.value = result
                return [*statements, statement]
        map_operands(statement, lambda operand: rewrite(operand, self.expression))
        return [statement]


@program_pass
def inline(program: Program) -> None:
    inliner = Inliner(program)
    for function in program.functions:
        for body in bodies(function) if not function.blocks else []:
            body[:] = [new for old in body for new in inliner.statement(old)]


if __name__ == "__main__":
    inline.main()
