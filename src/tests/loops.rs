//! The dependence analysis against brute force, and the loop transformations against the interpreter.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::properties::{apply_if_legal, compile, reads_back, seeds};
use crate::analysis::Analyses;
use crate::analysis::dependence::{self, Direction};
use crate::diagnostic::Span;
use crate::engine::{Argument, Event, Executable, Limits};
use crate::ir::FuncId;
use crate::validate::equivalence::{Check, Effort, Verdict};

/// Small loop nests over `y` and `x`, whose accesses are all in bounds and often meet.
pub struct Nests(pub fastrand::Rng);

impl Nests {
    fn pick(&mut self, options: &[&str]) -> String {
        self.0.choice(options).unwrap().to_string()
    }

    fn index(&mut self, usual: &str) -> String {
        let others = [
            "x",
            "y",
            "x + y",
            "2*x",
            "x - y",
            "-x",
            "3",
            "n",
            "x + n",
            "x/2",
            "x % 3",
            "x*y % 5",
            "min(x, 2)",
            "s % 4",
        ];
        let term = if self.0.u8(..3) > 0 { usual.into() } else { self.pick(&others) };
        format!("{term} + {}", self.pick(&["10", "10", "10", "10", "9", "11", "12"]))
    }

    fn access(&mut self) -> String {
        match self.0.u8(..12) {
            0..5 => format!("{}[{}, {}]", self.pick(&["a", "a", "b"]), self.index("x"), self.index("y")),
            5..7 => format!("{}[{}]", self.pick(&["c", "c", "p", "a"]), self.index("x")),
            7 => format!("c[{}]", self.index("y")),
            8 => format!("b[(y + {})*n + x + 2]", self.pick(&["3", "3", "4"])),
            9 => format!("c[(y + {})*m + x]", self.pick(&["3", "3", "4"])),
            _ => format!("b[{}, {}]", self.index("x"), self.index("y")),
        }
    }

    fn statement(&mut self) -> String {
        let (target, source) = (self.access(), self.access());
        match self.0.u8(..24) {
            0..8 => format!("{target} = {source}*3 + x"),
            8..11 => format!("{target} = {target} + {source}"),
            11..13 => format!("{target} = x - y"),
            13 => format!(
                "if ({}) {{ {} }}",
                self.pick(&["x > y", "x == 1", "a[x + 9, 3] > 0", "n > 2"]),
                self.statement()
            ),
            14 => format!(
                "sum = {}",
                self.pick(&["sum + x*y", "max(sum, x - y)", "sum*2 + x", "sum - a[x + 9, 9]", "x - sum"])
            ),
            15 => format!("f = f + 0.1f*float32({source})"),
            16 => format!("let t = {source}\n{target} = t + 1"),
            17 => format!("allocate t[int32]\nt[0] = t[0] + {source}\n{target} = t[0]"),
            18 => format!("for (k, 0, 2) {{ {target} = {source} + k }}"),
            19 => format!("let u = x*2\n{target} = u\n{source} = u + y"),
            20 => format!(
                "if (x == 2) {{ {} }}",
                self.pick(&["continue", "break", "print(y)", "assert(y < 2, \"late\")"])
            ),
            21 => self.pick(&[
                "bump(c, x + 9)",
                "s = s + 1",
                "c[ramp(x*2 + 9, 1, 2)] = x2(y)",
                "c[ramp(x + 9, 1, 2)] = x2(x)",
            ]),
            _ => format!("{target} = select(x > 1, {source}, y)"),
        }
    }

    fn body(&mut self) -> String {
        (0..self.0.u8(1..3)).map(|_| self.statement() + "\n").collect()
    }

    /// `marker` goes first in the innermost body. With `second`, a loop over `j` follows that over `x`.
    pub fn program(&mut self, marker: &str, second: bool) -> String {
        let rows = self.pick(&["0, 4", "1, n", "-2, 5", "0, m"]);
        let columns = self.pick(&["0, 4", "1, n", "-2, 5", "0, m", "0, m", "n, 3", "0, y + 1", "y, 2"]);
        let (first, more) = (self.body(), self.body());
        let second = if second { format!("for (j, {columns}) {{\nlet x = j\n{more}}}\n") } else { String::new() };
        format!(
            "func bump(r: ref<int32>, at: int32) {{ r[at] = r[at]*2 + 1 }}
             func main(size: int32 = 3, other: int32 = 5) {{
               let n = size % 7 - 1; let m = other % 6
               allocate a[int32 * 32 * 32]; allocate b[int32 * 32 * 32]; allocate c[int32 * 64]
               let p = select(n > 1, c, b); var sum = 0; var s = 0; var f = 0.5f
               for (i, 0, 16) {{ a[ramp(i*64, 1, 64)] = ramp(i, 7, 64) % 11 - 3 }}
               for (y, {rows}) {{\nfor (x, {columns}) {{\n{marker}{first}}}\n{second}}}
               var all = x64(0)
               for (i, 0, 16) {{ all = all*31 + a[ramp(i*64, 1, 64)]*7 + b[ramp(i*64, 1, 64)] }}
               print(all + c[ramp(0, 1, 64)]*5, sum, s, f)
             }}"
        )
    }
}

fn direction(source: i32, sink: i32) -> Direction {
    match source.cmp(&sink) {
        Ordering::Less => Direction::Less,
        Ordering::Equal => Direction::Equal,
        Ordering::Greater => Direction::Greater,
    }
}

#[test]
fn no_real_dependence_is_missed() {
    let (mut real, mut independent) = (0, 0);
    for seed in seeds() {
        let text = Nests(fastrand::Rng::with_seed(seed)).program("print(\"at\", y, x)\n", false);
        let (mut program, main) = (compile(&text).unwrap(), FuncId(1));
        let mut analyses = Analyses::of(&mut program);
        analyses.prepare(&mut program);
        let aliases = analyses.points_to;
        let ir = program[main].ir.clone();
        let nest = dependence::nests(&mut program.functions[1], &aliases[main], &|var| *ir[var].name == *"y").remove(0);
        // The marker's line says which iteration the accesses after it belong to.
        let (mut printed, mut events) = (Vec::new(), Vec::new());
        let arguments = [seed % 7, seed / 7 % 6].map(|value| Argument::Value(vec![value])).into();
        Executable::watched(&program)
            .watch(main, arguments, &Limits::default(), &mut printed, &mut |event| events.push(event));
        let printed = String::from_utf8(printed).unwrap();
        let (mut lines, mut now) = (printed.lines(), vec![]);
        let mut touches: BTreeMap<_, Vec<(Span, bool, Vec<i32>)>> = BTreeMap::new();
        for event in events {
            match event {
                Event::Print { .. } if let Some(at) = lines.next().unwrap().strip_prefix("at ") => {
                    now = at.split(' ').map(|value| value.parse().unwrap()).collect();
                }
                Event::Access { span, buffer, index, is_store, .. }
                    if buffer < 3 && nest.accesses.iter().any(|access| access.span == span) =>
                {
                    touches.entry((buffer, index)).or_default().push((span, is_store, now.clone()));
                }
                _ => {}
            }
        }
        let found: Vec<_> =
            nest.dependences(2).map(|each| (nest.ends(&each).map(|end| end.span), each.directions)).collect();
        for all in touches.values() {
            for (later, sink) in all.iter().enumerate() {
                for source in all[..later].iter().filter(|source| (source.1 || sink.1) && source.2 != sink.2) {
                    let directions = vec![direction(source.2[0], sink.2[0]), direction(source.2[1], sink.2[1])];
                    assert!(
                        found.contains(&([source.0, sink.0], directions)),
                        "seed {seed}: {source:?} to {sink:?} in\n{text}"
                    );
                    real += 1;
                }
            }
        }
        independent += usize::from(
            found
                .iter()
                .all(|(ends, directions)| ends[0] == nest.accesses[0].span || directions[0] == Direction::Equal),
        );
    }
    assert!(
        real > seeds().count() && independent * 20 > seeds().count(),
        "{real} dependences, {independent} free nests"
    );
}

/// Whether the request was met and its result could be tested. The result must behave as the original.
fn keeps_behaviour(text: &str, request: &str, inputs: usize) -> bool {
    let before = compile(text).unwrap();
    let outcome = apply_if_legal(&before, request).and_then(|after| after.as_ref().map(reads_back).transpose());
    let Some(after) = outcome.unwrap_or_else(|error| panic!("{request}: {error}\nfrom\n{text}")) else { return false };
    let mut check = Check::new([&before, &after], before.default_entry().unwrap(), Effort::GRADING).unwrap();
    check.effort.inputs = inputs;
    let verdict = check.run().0;
    assert!(
        !matches!(verdict, Verdict::Different(_) | Verdict::Stalled(_)),
        "{request} turns\n{before}\ninto\n{after}"
    );
    matches!(verdict, Verdict::Tested(_))
}

#[test]
fn transformations_of_random_nests_keep_behaviour() {
    let requests = [
        "split(x, 3),split(y, 2)",
        "reorder(y, x)",
        "tile(x, y, 2, 3)",
        "tile(x, y, 2, 2),reorder(x.i, y.i),reorder(y.o, x.o)",
        "split(x, 2),reorder(y, x.o)",
        "skew(x, y, 1),reorder(x, y)",
        "skew(x, y, -2),tile(x, y, 2, 3)",
        "peel(x, 1),peel(y, -2)",
        "unroll(x, 3)",
        "unroll(x)",
        "distribute(x)",
        "fuse(x, j)",
        "vectorize(x, 2)",
        "vectorize(y, 2)",
        "split(x, 4),vectorize(x.i, 3)",
    ];
    let mut met = vec![0; requests.len()];
    for seed in seeds() {
        for (request, met) in requests.iter().zip(&mut met).skip(seed as usize % 3).step_by(3) {
            let text = Nests(fastrand::Rng::with_seed(seed)).program("", request.starts_with("fuse"));
            *met += usize::from(keeps_behaviour(&text, request, 8));
        }
    }
    assert!(met.iter().all(|&met| met >= seeds().count() / 100), "too few requests were met: {met:?}");
}

/// The interpreter runs a `parallel` loop in order, so its promise is tried by running it backwards.
#[test]
fn a_loop_that_may_be_parallel_may_run_backwards() {
    let mut parallel = 0;
    for seed in seeds() {
        let text = Nests(fastrand::Rng::with_seed(seed)).program("", false);
        let (before, name) = (compile(&text).unwrap(), ["x", "y"][seed as usize % 2]);
        if apply_if_legal(&before, &format!("parallelize({name})")).unwrap().is_some() {
            parallel += 1;
            let header = text.split_once(&format!("for ({name}, ")).unwrap().1.split_once(") {").unwrap().0;
            let (min, extent) = header.split_once(", ").unwrap();
            let backwards = format!("for (back, 0, {extent}) {{ let {name} = {min} + ({extent}) - 1 - back");
            let after = compile(&text.replace(&format!("for ({name}, {header}) {{"), &backwards)).unwrap();
            let mut check = Check::new([&before, &after], FuncId(1), Effort::GRADING).unwrap();
            check.effort.inputs = 8;
            assert!(!matches!(check.run().0, Verdict::Different(_)), "seed {seed}: {name} in\n{before}");
        }
    }
    assert!(parallel * 20 >= seeds().count(), "only {parallel} loops could be parallel");
}
