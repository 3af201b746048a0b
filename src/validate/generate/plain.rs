//! Small graphs of int32 arithmetic, like a textbook's exercises, for checking an analysis.
//!
//! Nothing runs them, so their jumps are wholly random: a loop may never end, which no other generated program has.

use fastrand::Rng;

use crate::diagnostic::words;
use crate::validate::random::Portable;

const VARIABLES: [&str; 3] = ["x", "y", "z"];
const OPERANDS: [&str; 7] = ["x", "y", "z", "a", "b", "1", "2"];

/// The text of one function in block form. The same seed always gives the same text.
pub fn plain_graph(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let count = 3 + rng.below(7);
    let targets = Vec::from_iter((0..count).map(|block| targets(rng, block, count)));
    // With few values to choose from, each is computed in several places.
    let values = Vec::from_iter((0..4).map(|_| value(rng)));

    let mut lines = vec!["func main(a: int32, b: int32, m: out int32[8]) -> int32 {".to_string()];
    for (block, own) in targets.iter().enumerate() {
        lines.push(format!("b{block}:"));
        let predecessors = Vec::from_iter((0..count).filter(|&from| targets[from].contains(&block)));
        if block == 0 {
            lines.extend(VARIABLES.map(|name| format!("  {name} = {}", pick(rng, &["a", "b", "0"]))));
        } else if !predecessors.is_empty() && rng.u32(..4) == 0 {
            let operands = predecessors.iter().map(|from| format!("b{from}: {}", pick(rng, &OPERANDS)));
            lines.push(format!("  let p{block}: int32 = phi({})", words::joined(operands, ", ")));
            lines.push(format!("  {} = p{block}", pick(rng, &VARIABLES)));
        }
        for position in 0..rng.below(4) {
            let (name, value) = (pick(rng, &VARIABLES), &values[rng.below(values.len())]);
            lines.push(match rng.u32(..8) {
                0 => format!("  print({name})"),
                1 => format!("  m[{name}] = {}", pick(rng, &OPERANDS)),
                2..5 => format!("  let t{block}.{position} = {value}"),
                _ => format!("  {name} = {value}"),
            });
        }
        match own[..] {
            [] => lines.push(format!("  return {}", pick(rng, &VARIABLES))),
            [only] => lines.push(format!("  goto b{only}")),
            [then, otherwise, ..] => {
                lines.push(format!("  let c{block} = {} < {}", pick(rng, &VARIABLES), pick(rng, &OPERANDS)));
                lines.push(format!("  if (c{block}) goto b{then} else goto b{otherwise}"));
            }
        }
    }
    lines.join("\n") + "\n}\n"
}

/// Where a block jumps. One target is usually the next block, so that most blocks are reached.
fn targets(rng: &mut Rng, block: usize, count: usize) -> Vec<usize> {
    let is_last = block + 1 == count;
    let mut targets = Vec::new();
    if rng.u32(..10) >= if is_last { 7 } else { 1 } {
        targets.push(if is_last || rng.u32(..6) == 0 { rng.below(count) } else { block + 1 });
        targets.extend((rng.u32(..3) > 0).then(|| rng.below(count)));
    }
    rng.mix(&mut targets);
    targets
}

fn value(rng: &mut Rng) -> String {
    let (name, other) = (pick(rng, &["x", "y", "z", "a", "b"]), pick(rng, &OPERANDS));
    match pick(rng, &["+", "+", "-", "*", "load"]) {
        "load" => format!("m[{name}]"),
        operator => format!("{name} {operator} {other}"),
    }
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.below(choices.len())]
}
