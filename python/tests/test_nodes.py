"""The nodes, their walkers, and scopes."""

import copy
import math
import unittest

import irlang as ir
from irlang import Binary, Const, Let, Load, Name, Print

x, y = Name("x"), Name("y")


def main_of(body):
    return ir.parse(f"func main(x: int32, y: int32, a: int32[n], b: int32[n]) {{\n{body}\n}}").function()


def lines(tree):
    return "; ".join(line.strip() for statement in tree for line in str(statement).splitlines())


class Values(unittest.TestCase):
    def test_operators_build_expressions(self):
        self.assertEqual(str(-(x + 1) * (2 - y) / Load("a", [x << 1])), "-(x + 1)*(2 - y)/a[x << 1]")
        self.assertEqual(str(x - (y - 1)), "x - (y - 1)")

    def test_expressions_that_are_written_alike_are_equal(self):
        first, second = main_of("print(a[x]*2, a[x]*2)").body[0].args
        self.assertEqual(len({first, second, Load("a", [x]) * Const(2, "int32")}), 1)

    def test_constants_are_equal_only_if_their_bits_and_types_are(self):
        self.assertNotEqual(Const(0.0, "float32"), Const(-0.0, "float32"))
        self.assertNotEqual(Const(1, "int32"), Const(1, "uint8"))
        self.assertEqual(Const(math.nan, "float64"), Const(float("nan"), "float64"))

    def test_statements_that_are_written_alike_differ(self):
        self.assertEqual(len(set(main_of("print(x); print(x)").body)), 2)

    def test_a_built_program_runs(self):
        loop = ir.For("i", Const(0), x, [ir.Assign("sum", Name("sum") + Name("i"))])
        body = [ir.Var("sum", Const(0)), loop, ir.Return(Name("sum"))]
        program = ir.Program([ir.Function("main", [ir.Param("x", "int32")], body, "int32")])
        self.assertEqual(program.run(x=5).result, 10)
        self.assertEqual(ir.parse(str(program)).run(x=4).result, 6)

    def test_a_mistake_in_a_built_program_is_named(self):
        with self.assertRaisesRegex(ir.Error, r"`x`[\s\S]*functions\[0\].body\[0\]"):
            ir.Program([ir.Function("main", body=[Print([x])])]).checked()


class Walkers(unittest.TestCase):
    def test_walk_follows_the_text(self):
        function = main_of("if (x < 1) { a[y] = n } else if (y < 2) { print(x) }")
        self.assertEqual([node.name for node in ir.walk(function, Name)], list("xynyx"))

    def test_rewrite_replaces_removes_and_splices(self):
        function = main_of("let t = x*1\nfor (i, 0, n) { print(t); a[i] = t*1 }")
        dead = {function.body[1].body[0]}

        def rule(node):
            match node:
                case Binary("*", left, Const(1)):
                    return left
                case ir.Store():
                    return [node, copy.deepcopy(node)]
            return [] if node in dead else None

        ir.rewrite(function, rule)
        self.assertEqual(lines(function.body), "let t = x; for (i, 0, n) {; a[i] = t; a[i] = t; }")

    def test_a_replacement_of_the_wrong_kind_is_refused(self):
        with self.assertRaisesRegex(TypeError, "`x` is an expression, so 0 cannot"):
            ir.rewrite(x + 1, lambda node: 0 if node == x else None)

    def test_the_bodies_of_a_list_include_it(self):
        function = main_of("for (i, 0, n) { print(i) }")
        self.assertEqual(ir.bodies(function.body), [function.body[0].body, function.body])

    def test_blocks_know_their_successors(self):
        function = main_of("entry:\nif (x < y) goto same else goto same\nsame:\nif (x < 1) goto same else goto end\nend:\n")
        self.assertEqual([block.successors for block in function.blocks], [["same"], ["same", "end"], []])
        self.assertEqual(len(ir.bodies(function)), 3)


class Scopes(unittest.TestCase):
    def test_free_variables_respect_shadowing(self):
        body = main_of("var s = 0\n{ let x = x + 1; for (y, 0, n) { s = a[x + y] } }").body
        self.assertEqual(ir.free_variables(body[1]), {"x", "n", "s", "a"})
        self.assertEqual(ir.reads(body[1]), {"x", "n", "a"})
        self.assertEqual(ir.free_variables(body), {"x", "n", "a"})
        self.assertEqual(ir.free_variables(main_of("print(x, a[n])")), set())

    def test_a_name_from_one_arm_does_not_reach_the_other(self):
        self.assertEqual(ir.free_variables(main_of("if (true) { let y = 1 } else { print(y) }").body), {"y"})

    def test_phis_read_from_outside_their_block(self):
        phis = "let p: int32 = phi(entry: x, head: q)\nlet q: int32 = phi(entry: y, head: p)"
        function = main_of(f"entry:\ngoto head\nhead:\n{phis}\ngoto head")
        self.assertEqual(ir.free_variables(function.blocks[1]), {"x", "y", "p", "q"})

    def test_fresh_names_avoid_parameters_and_labels(self):
        fresh = ir.fresh_names(ir.parse("func main(t0: int32[t1]) {\nt2:\n  t4 = 1\n}").function())
        self.assertEqual([next(fresh), next(fresh)], ["t3", "t5"])

    def test_substitution_does_not_capture(self):
        for before, after in [
            ("let y = 5; print(x, y)", "let y.1 = 5; print(y + 1, y.1)"),
            ("var y = 5; y = y + x", "var y.1 = 5; y.1 = y.1 + (y + 1)"),
            ("for (y, x, y) { print(x, y) }", "for (y.1, y + 1, y) {; print(y + 1, y.1); }"),
            ("print(let y = x in x*y)", "print(let y.1 = y + 1 in (y + 1)*y.1)"),
            ("allocate y[int32 * 2]; y[0] = x; free y", "allocate y.1[int32 * 2]; y.1[0] = y + 1; free y.1"),
            ("let x = x; print(x)", "let x = y + 1; print(x)"),
            ("let y = x; print(y)", "let y = y + 1; print(y)"),
            ("let y.1 = 0; let y = 1; print(x, y.1)", "let y.1 = 0; let y.2 = 1; print(y + 1, y.1)"),
        ]:
            self.assertEqual(lines(ir.substitute(main_of(before).body, {"x": y + 1})), after)

    def test_substitution_is_simultaneous_and_renames_buffers(self):
        swapped = ir.substitute(main_of("a[x] = b[y]").body, {"x": y, "y": x, "a": Name("b"), "b": Name("a")})
        self.assertEqual(lines(swapped), "b[y] = a[x]")
        with self.assertRaisesRegex(TypeError, "only a name"):
            ir.substitute(Let("t", Load("a", [x])), {"a": x + 1})
