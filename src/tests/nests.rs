//! Random sequences of the loop transformations on nests with affine bounds and subscripts.
//!
//! `IRLANG_SEEDS=0..20000 cargo test --release --lib nests:: -- --nocapture` also prints how often each transformation
//! is refused for a dependence, and how often forcing it then changes nothing that a run can see.

use std::collections::BTreeMap;

use super::properties::{apply, apply_if_legal, compile, keeps, loop_requests, observe, reads_back, seeds};
use crate::diagnostic::Sources;
use crate::engine::{Argument, Buffer};
use crate::host::MemoryHost;
use crate::ir::{Program, Scalar};
use crate::passes::{Options, Pipeline};
use crate::validate::behaviour::Behaviour;

/// The values of `n`, `m` and `base`. Some leave loops empty, and some make a loop's variable wrap round.
const INPUTS: [[i32; 3]; 6] = [[5, 4, 0], [3, 6, -3], [0, 2, 1], [1, -1, 0], [4, 3, i32::MAX - 2], [3, 4, i32::MIN]];

struct AffineNests(fastrand::Rng);

impl AffineNests {
    fn pick(&mut self, options: &[&str]) -> String {
        self.0.choice(options).unwrap().to_string()
    }

    /// The min and the extent of a loop within one over `outer`.
    fn inner_bounds(&mut self, outer: &str) -> String {
        let boxes = ["0, 4", "1, n - 1", "-2, m"];
        let slanted =
            ["0, @ + 1", "@, n - @", "@, 3", "@ + 1, m", "-@, 4", "0, n - @", "2*@, 3", "-@, 2*@ + 1", "0, @/2 + 1"];
        let clamped = ["max(@ - 1, 0), min(@ + 2, n) - max(@ - 1, 0)", "0, min(@ + 1, m)"];
        let shapes = [&boxes[..], &boxes, &slanted, &clamped].concat();
        self.pick(&shapes).replace('@', outer)
    }

    fn subscript(&mut self, usual: &str, loops: &[&str]) -> String {
        let (a, b) = (self.pick(loops), self.pick(loops));
        let others = [format!("{a} + {b}"), format!("{a} - {b}"), format!("2*{a}"), format!("n - {a}"), a, "2".into()];
        let term = if self.0.u8(..5) > 0 { usual.into() } else { self.0.choice(others).unwrap() };
        format!("{term} + {}", self.pick(&["48", "48", "48", "47", "49", "50"]))
    }

    fn access(&mut self, loops: &[&str]) -> String {
        let (column, row) = (self.subscript(loops[loops.len() - 1], loops), self.subscript(loops[0], loops));
        match self.0.u8(..8) {
            0 => format!("c[{column}]"),
            _ => format!("{}[{column}, {row}]", self.pick(&["a", "a", "b"])),
        }
    }

    /// Each stored value depends on the old one and on the iteration, so that a wrong order shows in the result.
    fn statement(&mut self, loops: &[&str]) -> String {
        let (target, source, when) = (self.access(loops), self.access(loops), loops.join("*7 + "));
        match self.0.u8(..10) {
            0 => format!("t = {source} + 1\n{target} = {target}*3 + t\n"),
            1 => format!("sum = sum + {source}\n"),
            2 => format!("if ({} > 1) {{ {target} = {source}*5 + {when} }}\n", self.pick(loops)),
            _ => format!("{target} = {target}*3 + {source}*5 + {when}\n"),
        }
    }

    fn nest(&mut self, loops: &[&str], depth: usize) -> String {
        if depth == loops.len() {
            return (0..self.0.u8(1..4)).map(|_| self.statement(loops)).collect();
        }
        let outer = self.pick(&loops[..depth]);
        let before = if self.0.u8(..8) == 0 { self.statement(&loops[..depth]) } else { String::new() };
        format!("{before}for ({}, {}) {{\n{}}}\n", loops[depth], self.inner_bounds(&outer), self.nest(loops, depth + 1))
    }

    fn program(&mut self) -> String {
        let loops = &["i", "j", "k"][..if self.0.u8(..4) == 0 { 3 } else { 2 }];
        let header = self.pick(&[
            "for (i, 0, 5) {",
            "for (i, 1, n - 1) {",
            "for (i, -1, n) {",
            "for (w, base, n) {\nlet i = w - base",
        ]);
        let mut nest = format!("{header}\n{}}}\n", self.nest(loops, 1));
        if self.0.u8(..6) == 0 {
            nest += &format!("{header}\n{}}}\n", self.nest(&loops[..1], 1));
        }
        let last = self.pick(&["0", "0", "t"]);
        format!(
            "func main(a: int32[128, 96], b: int32[128, 96], c: int32[128], n: int32, m: int32, base: int32) {{
               var t = 0; var sum = 0
               {nest}
               print(sum, {last})
             }}"
        )
    }
}

/// What became of the requests for one transformation.
#[derive(Debug, Default)]
struct Tally {
    met: usize,
    /// Refused, but possible with `force`: a dependence was in the way.
    refused: usize,
    /// Of those, how many behave as before and have no race when they are forced, on all of the inputs.
    needlessly: usize,
    /// Remedies are slow to find, so only those of a few seeds are followed.
    remedies_tried: usize,
}

fn keeps_all(runs: &[(Vec<Argument>, Behaviour)], after: &Program) -> Result<(), String> {
    runs.iter().try_for_each(|(arguments, wanted)| keeps(wanted, after, arguments))
}

/// The pass list that the refusal of a request names as its remedy.
fn remedy(program: &Program, request: &str) -> Option<String> {
    let pipeline = Pipeline::parse(request, &mut Sources::default()).unwrap();
    let refusal = pipeline.run(&MemoryHost::default(), &mut program.clone(), Options::default(), |_, _, _| {}).err()?;
    Some(refusal.help_text()?.split_once(": `")?.1.split_once('`')?.0.into())
}

#[test]
fn affine_nests_survive_sequences_of_transformations() {
    let mut tallies = BTreeMap::<String, Tally>::new();
    let buffers = [(vec![128, 96], 1), (vec![128, 96], 2), (vec![128], 3)]
        .map(|(extents, seed)| Argument::Buffer(Buffer::random(Scalar::I32, extents, seed).unwrap()));
    for seed in seeds() {
        let mut nests = AffineNests(fastrand::Rng::with_seed(seed));
        let mut current = compile(&nests.program()).unwrap();
        let runs = INPUTS.map(|values| {
            let scalars = values.map(|value| Argument::Value(vec![u64::from(value as u32)]));
            let arguments = [&buffers[..], &scalars].concat();
            let wanted = observe(&current, &arguments, 100_000);
            assert!(wanted.is_binding(), "seed {seed} faults on {values:?}:\n{current}");
            (arguments, wanted)
        });
        for _ in 0..nests.0.u8(2..6) {
            let blame = |request: &str, error: String| -> ! { panic!("seed {seed}: {request} on\n{current}\n{error}") };
            let mut next = None;
            for request in loop_requests(&current, &mut nests.0) {
                let name = request.split('(').next().unwrap();
                // These are always met, and would leave few turns for the others.
                if ["split", "unroll", "peel"].contains(&name) && nests.0.u8(..4) > 0 {
                    continue;
                }
                let tally = tallies.entry(name.into()).or_default();
                next = apply_if_legal(&current, &request).unwrap_or_else(|error| blame(&request, error));
                if let Some(after) = &next {
                    keeps_all(&runs, after)
                        .and_then(|()| reads_back(after))
                        .unwrap_or_else(|error| blame(&request, error));
                    tally.met += 1;
                    break;
                }
                if seed % 25 == 0
                    && let Some(passes) = remedy(&current, &request)
                {
                    apply(&current, &passes)
                        .and_then(|after| keeps_all(&runs, &after))
                        .unwrap_or_else(|error| blame(&passes, error));
                    tally.remedies_tried += 1;
                }
                if let Ok(Some(forced)) = apply_if_legal(&current, &request.replace(')', ", force)")) {
                    tally.refused += 1;
                    tally.needlessly += usize::from(keeps_all(&runs, &forced).is_ok());
                }
            }
            current = next.unwrap_or(current);
        }
    }
    println!("{tallies:#?}");
    assert!(tallies.values().any(|tally| tally.remedies_tried > 0), "no remedy was named: {tallies:?}");
    for name in ["reorder", "tile", "skew", "peel", "privatize", "distribute", "parallelize"] {
        assert!(tallies[name].met > seeds().count() / 100, "too few were met: {tallies:?}");
    }
}
