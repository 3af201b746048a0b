"""A pass that changes nothing, but by a long way round, so that `irlang test` tries the library on generated programs."""

import irlang as ir


@ir.program_pass
def round_trip(program):
    for function in program.functions:
        assert not ir.free_variables(function), function
        # Each parameter goes to the name of a local and back, which no declaration may capture.
        locals_ = sorted(ir.names(function) - set(function.inputs)) if function.body else []
        there = dict(zip(function.inputs, locals_, strict=False))
        ir.substitute(function.body, {old: ir.Name(new) for old, new in there.items()})
        ir.substitute(function.body, {new: ir.Name(old) for old, new in there.items()})
    return ir.parse(str(program))


round_trip.main()
