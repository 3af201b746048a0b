"""A correct pass: removes each `let` that nothing uses, in structured code and in blocks."""

from irlang import Call, Function, Let, Stmt, bodies, contains, free_variables, function_pass, remark


@function_pass
def dead_lets(function: Function) -> None:
    # In block form, a name may be used by other blocks than its own.
    shared = free_variables(function.blocks)
    for body in bodies(function):
        used = set(shared)
        kept: list[Stmt] = []
        # Going backwards, a `let` that only dead ones use is found dead too.
        for statement in reversed(body):
            if isinstance(statement, Let):
                # A call may print or store, whatever becomes of its value.
                if statement.name not in used and not contains(statement, Call):
                    remark(f"removed `{statement.name}`, which nothing uses", statement)
                    continue
                used.discard(statement.name)
            used |= free_variables(statement)
            kept.append(statement)
        body[:] = reversed(kept)


if __name__ == "__main__":
    dead_lets.main()
