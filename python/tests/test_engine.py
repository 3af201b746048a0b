"""What a notebook does: reading, optimising, running, comparing and drawing."""

import base64
import importlib.util
import os
import re
import unittest
import warnings
from pathlib import Path
from xml.etree import ElementTree

import irlang as ir

ROOT = Path(__file__).parents[2]
SCALE = """func scale(src: int32[w, h], dst: out int32[w, h], k: int32 = 2) -> float32 {
  for (y, 0, h) { for (x, 0, w) { dst[x, y] = src[x, y]*(k*k) } }
  print("<b>")
  return 0.5f
}"""
needs_numpy = unittest.skipUnless(importlib.util.find_spec("numpy") or os.environ.get("CI"), "NumPy is not installed")


def without_comments(program):
    """The JSON form, as irlang writes it once the comments are gone."""
    for node in ir.walk(program, ir.Stmt, ir.Block):
        node.comment = None
    for node in ir.walk(program, ir.Program, ir.Function, ir.Block):
        node.comments = []
    for function in program.functions:
        function.closing_comments = []
    return ir.rewrite(program, lambda node: [] if isinstance(node, ir.Comment) else None).checked().to_json()


class Reading(unittest.TestCase):
    def test_programs_survive_the_nodes_and_the_printer(self):
        paths = [*ROOT.glob("examples/*.hir"), *ROOT.glob("tests/json/*.hir"), *ROOT.glob("tests/halide/m*/*.stmt")]
        self.assertGreater(len(paths), 20)
        for path in paths:
            with self.subTest(path.name), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                program = ir.load(path)
                self.assertEqual(program.checked().to_json(), program.to_json())
                self.assertEqual(without_comments(ir.parse(str(program))), without_comments(program))

    def test_an_error_shows_its_line(self):
        with self.assertRaisesRegex(ir.Error, r"E0101[\s\S]*print\(nope\)"):
            ir.parse("print(nope)")
        with self.assertRaisesRegex(ir.Error, "did you mean `licm`"):
            ir.parse("print(1)").apply("lcim")


class Running(unittest.TestCase):
    def test_lists_and_recipes_need_no_numpy(self):
        run = ir.parse(SCALE).run(src=[[1, 2, 3], [4, 5, 6]])
        self.assertEqual((run.output, run.result, run.counters.stores), ("<b>\n0.5\n", 0.5, 6))
        self.assertEqual(ir.parse(SCALE).run(src="random:4x5").counters["loads"], 20)

    @needs_numpy
    def test_arrays_keep_their_shape_in_any_layout(self):
        import numpy

        src = numpy.arange(12, dtype=numpy.int32).reshape(3, 4)
        for array in (src, src.T, src[::2, ::-1], src.astype(">i4")):
            self.assertEqual(ir.parse(SCALE).run(src=array, k=numpy.int64(3))["dst"].tolist(), (array * 9).tolist())
        with self.assertRaisesRegex(ir.Error, "float64.*int32"):
            ir.parse(SCALE).run(src=src / 2)

    def test_bad_inputs_are_refused(self):
        for inputs, words in [
            ({}, "needs a value for `src`"),
            ({"src": [[1], [2, 3]]}, "differ in length"),
            ({"src": [[1.5]]}, "not a valid int32"),
            ({"src": [[1]], "q": 1}, "no parameter `q`"),
        ]:
            with self.assertRaisesRegex(ir.Error, words):
                ir.parse(SCALE).run(inputs)

    def test_a_fault_keeps_what_was_printed(self):
        with self.assertRaisesRegex(ir.Error, "out of bounds") as caught:
            ir.parse("allocate a[int32 * 1]\nprint(7)\nprint(a[1])").run()
        self.assertEqual(caught.exception.output, "7\n")
        with self.assertRaisesRegex(ir.Error, "steps"):
            ir.parse("while (true) {}").run(max_steps=10)


class Comparing(unittest.TestCase):
    def test_a_python_pass_works_on_a_copy(self):
        program = ir.parse("func main(x: int32) { print(x*2/2) }")
        cancel = ir.function_pass(lambda f: ir.rewrite(f, lambda n: ir.Name("x") if isinstance(n, ir.Binary) else None))
        wrong = program.apply(cancel)
        self.assertIn("x*2/2", str(program))
        self.assertEqual((ir.equiv(program, wrong).outcome, bool(ir.equiv(program, wrong))), ("different", False))
        self.assertEqual(ir.equiv(program, program.apply("opt")).outcome, "tested")

    def test_a_python_pass_has_remarks_and_needs_its_decorator(self):
        def doubt(function):
            ir.left_alone("unsure", function.body[0])

        program = ir.parse(f"print({' + '.join(['1'] * 1000)})\n")
        self.assertEqual(program.why(ir.function_pass(doubt)).messages, ["left alone: unsure"])
        with self.assertRaisesRegex(TypeError, "@function_pass"):
            program.apply(doubt)

    def test_everything_draws_itself_and_text_stays_text(self):
        program = ir.parse(SCALE)
        hoisted = program.apply("licm")
        runs = [each.run(src=[[1, 2]]) for each in (program, hoisted)]
        self.assertIn("+   let t0 = k*k", str(ir.diff(program, hoisted)))
        self.assertRegex(runs[1].counters.since(runs[0].counters)._repr_html_(), "ops.*-25.0%")
        self.assertIn("k*k", program.why("licm").messages[0])
        for shown in (program, ir.diff(program, ir.parse("print(1)")), runs[0], program.show("live")):
            self.assertNotIn("<b>", shown._repr_html_())
        self.assertIn("&lt;b&gt;", program._repr_html_())
        [image] = re.findall(r'base64,([^"]*)', program.show("cfg")._repr_html_())
        self.assertIn('print("<b>")', "".join(ElementTree.fromstring(base64.b64decode(image)).itertext()))
