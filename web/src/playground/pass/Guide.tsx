// What a student needs at hand to write a first pass. `docs/python.md` has the rest.
import { Prose } from "../../common/Text";

const ENTRIES = {
  "Const(value), Name(name), Binary(op, left, right), Unary(op, operand)":
    "Expressions. They never change, work with `match`, and have a `type`.",
  "Load(buffer, indices), Select(condition, then, otherwise), Call(function, args)":
    "More expressions. `str(node)` is any node's .hir text.",
  "Let(name, value), Assign(name, value), Store(buffer, indices, value)": "Statements, which can be changed in place.",
  "For(name, min, extent, body), While(condition, body), If(condition, then, otherwise)":
    "A body is a list of statements.",
  "rewrite(tree, rule)":
    "Puts `rule(node)` in each node's place, inner ones first. `None` keeps the node, and a list replaces a statement.",
  "walk(tree, *classes), contains(tree, *classes), bodies(tree)":
    "Every node of some classes; whether there is one; every list of statements.",
  "free_variables(tree), fresh_names(tree, stem), substitute(tree, values)":
    "The names that a tree needs; unused names; replacing names without capture.",
  "remark(message, node), left_alone(message, node)":
    "Says what the pass did, or why it did not. The diff shows it on the node's line.",
};

export function Guide() {
  return (
    <>
      <h3>Write a pass</h3>
      <p>
        <b>Test</b> tries your pass on programs that are made to catch mistakes, and shrinks the first that it gets
        wrong. <b>Apply</b> shows what it does to the program in the editor. Python is fetched when you first press
        either.
      </p>
      <p>
        <Prose text="Start from `starter.py`, or mend a `bad_` script: each has one classic bug. The `irlang` library has:" />
      </p>
      <dl class="guide">
        {Object.entries(ENTRIES).map(([names, meaning]) => [
          <dt>
            <code>{names}</code>
          </dt>,
          <dd>
            <Prose text={meaning} />
          </dd>,
        ])}
      </dl>
    </>
  );
}
