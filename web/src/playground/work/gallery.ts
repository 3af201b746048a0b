// The examples as works. Each says in its opening comment what it is, and which passes and inputs suit it.
import { builtInFiles, namesIn } from "../../engine/examples";
import { splitPasses, type Work } from "./works";

export const FIRST_EXAMPLE = "blur.hir";

/** Where the comment names no passes, but not all of `opt` makes the best first look. */
const PASSES: Record<string, string | undefined> = {
  "blur.hir": "cse,licm",
  "blur.stmt": "inline,simplify,cse,licm",
  "quicksort.hir": "lvn,gcse,copy-prop,dce,strength-reduce,copy-prop,dce",
  "shadowing.hir": "ssa",
};

export const EXAMPLE_NAMES = namesIn("examples/").filter((name) => /\.(hir|stmt)$/.test(name));

function commentOf(name: string): string[] {
  const lines = (builtInFiles[`examples/${name}`] ?? "").split("\n");
  const end = lines.findIndex((line) => !line.startsWith("//"));
  return lines.slice(0, end).map((line) => line.slice("//".length).trim());
}

/** The first sentence that is not a command. */
export function summaryOf(name: string): string {
  const prose = commentOf(name).filter((line) => line && !line.startsWith("irlang "));
  return /^.*?\.(?=\s|$)/.exec(prose.join(" "))?.[0] ?? "What the Halide compiler prints for a scheduled blur.";
}

/** A page can show pictures, so it has one in place of noise. */
function withPicture(flags: string): string {
  return flags.replace(/random:\d+x\d+x3\b/, "examples/picture.png");
}

export function exampleWork(name: string): Work | null {
  const text = builtInFiles[`examples/${name}`];
  if (text === undefined) return null;
  const comment = commentOf(name);
  const [, quoted, plain] = /-p (?:'([^']+)'|([\w,-]+))/.exec(comment.join(" ")) ?? [];
  const flags = comment[0]?.startsWith("irlang run") ? comment[0].match(/--(?:in|arg|size) \S+/g) : null;
  return {
    name,
    text,
    passes: splitPasses(PASSES[name] ?? quoted ?? plain ?? "opt"),
    flags: withPicture(flags?.join(" ") ?? ""),
  };
}
