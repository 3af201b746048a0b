//! The native engine against the interpreter. Each program costs a run of the C compiler, so a tenth of the seeds are
//! tried: `IRLANG_SEEDS=0..50000 cargo test --release --lib engines` compares 5,000 programs of each kind.

use std::io::Write;

use super::forms::{edges, forms, type_of};
use super::is_thorough;
use super::loops::Nests;
use super::properties::{apply_if_legal, compile, contents, inputs, seeds};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::native::Native;
use crate::engine::{Argument, Buffer, Executable, Limits};
use crate::ir::{Program, Scalar, Type};
use crate::validate::generate;

pub fn has_compiler() -> bool {
    let is_there = std::process::Command::new("cc").arg("--version").output().is_ok();
    assert!(is_there || std::env::var_os("CI").is_none(), "CI must have cc");
    if !is_there {
        // The harness would hide what `eprintln!` writes.
        _ = writeln!(std::io::stderr(), "skipped a test: cc is not installed");
    }
    is_there
}

/// Gives the number of runs that ended well, none of which may have been left to the interpreter.
fn compare(program: &Program, inputs: Vec<Vec<Argument>>) -> Result<usize, String> {
    compare_specialised(program, &[], inputs)
}

fn compare_specialised(program: &Program, like: &[Argument], inputs: Vec<Vec<Argument>>) -> Result<usize, String> {
    let (entry, limits, mut finished) = (program.default_entry().unwrap(), Limits::default(), 0);
    let mut native = Native::compile(program, entry, like, &limits, Some(2)).map_err(|error| format!("{error:#?}"))?;
    for mut arguments in inputs {
        let (mut wanted, mut printed) = (Vec::new(), Vec::new());
        let budget = Limits { max_steps: 1_000_000, ..Limits::default() };
        let run = Executable::new(program).run(entry, arguments.clone(), &budget, &mut wanted);
        if matches!(run.result, Err(Diagnostic { code: Some(Code::OutOfSteps), .. })) {
            continue;
        }
        let result = native.run(&mut arguments, &mut printed).map(|timed| timed.was_interpreted);
        let [wanted, printed] = [wanted, printed].map(|bytes| String::from_utf8(bytes).unwrap());
        if let Some((wanted, seen)) = wanted.lines().zip(printed.lines()).find(|(wanted, seen)| wanted != seen) {
            return Err(format!("it prints\n{seen}\nand not\n{wanted}"));
        }
        if wanted != printed || result != run.result.map(|()| false) || contents(&arguments) != contents(&run.arguments)
        {
            return Err(format!("it ends with {result:?} and {arguments:?}, and not with {:?}", run.arguments));
        }
        finished += usize::from(result.is_ok());
    }
    Ok(finished)
}

fn extents(arguments: &[Argument]) -> Vec<&[i32]> {
    arguments.iter().map(|it| if let Argument::Buffer(buffer) = it { &buffer.extents[..] } else { &[] }).collect()
}

/// Each program goes through one of the `pipelines` first. Only one that names a loop may be refused.
fn compare_programs(text: impl Fn(u64) -> String, pipelines: &[&str]) {
    if !has_compiler() {
        return;
    }
    let (mut tried, mut refused, mut finished) = (0, 0, 0);
    for seed in seeds().step_by(10) {
        let mut program = compile(&text(seed)).unwrap();
        let passes = fastrand::Rng::with_seed(seed).choice(pipelines).unwrap();
        match apply_if_legal(&program, passes).unwrap_or_else(|why| panic!("seed {seed}, {passes}: {why}")) {
            Some(after) => program = after,
            None => refused += 1,
        }
        // Every other program is compiled for the extents of one input, and so gets only inputs with those.
        let mut inputs = inputs(&program, seed);
        let like = if seed % 20 < 10 { inputs[seed as usize / 20 % inputs.len()].clone() } else { vec![] };
        inputs.retain(|input| like.is_empty() || extents(input) == extents(&like));
        finished +=
            compare_specialised(&program, &like, inputs).unwrap_or_else(|why| panic!("seed {seed}:\n{program}\n{why}"));
        tried += 1;
    }
    assert!(refused < tried, "every pipeline was refused");
    assert!(finished >= tried, "too many runs fault for the comparison to mean much");
}

#[test]
fn each_repeat_starts_from_the_same_arguments() {
    let text = "func set(p: ref<int32>) { p[0] = 9 }
                func main(a: int32[1], b: int32[1], c: int32[1]) {
                  assert(a[0] == 0 && b[0] == 1 && c[0] == 2, \"changed\"); a[0] = 9; b[0] = 9; set(c)
                }";
    if has_compiler() {
        let (program, limits) = (compile(text).unwrap(), Limits::default());
        let arguments =
            [0, 1, 2].map(|value| Argument::Buffer(Buffer::from_values(Scalar::I32, vec![1], [value]).unwrap()));
        let mut native =
            Native::compile(&program, program.default_entry().unwrap(), &arguments, &limits, None).unwrap();
        assert_eq!(native.repeat(&arguments).take(3).count(), 3);
    }
}

#[test]
fn generated_programs_agree() {
    compare_programs(generate::program, &["", "", "--opt", "flatten", "early-free"]);
}

#[test]
fn lowered_programs_agree() {
    compare_programs(generate::program, &["lower", "early-free,lower"]);
}

/// No run that ends well may be left to the interpreter, so these fail if the C sees a fault that is none.
#[test]
fn buffers_in_block_form_live_as_long_as_in_the_interpreter() {
    // Each buffer is an array, a block of memory, or reached through a reference.
    let kinds = [("2", ""), ("n", ""), ("n", "touch(a); touch(b)")];
    let bodies = [
        ("release a; release a; print(b[1]); free b", 1),
        ("release a; allocate c[int32] in Stack; free c; free b", 1),
        ("allocate c[int32] in Stack; release b; free c; free a", 1),
        ("i = i + 1; print(a[1], b[1]); a[1] = 5; b[1] = 6; if (i < 3) goto top; free b; free a", 1),
        ("i = i + 1; free b; if (i < 3) goto top", 1),
        ("if (n > 5) goto out; release a; return; out: allocate c[int32 * n] in Stack", 1),
        ("free a", 0),
        ("allocate c[int32] in Stack; release b; free a", 0),
        ("release a; free a", 0),
        ("again: print(b[0]); release b; goto again", 0),
        ("r = a; i = i + 1; if (i > 1) goto use; old = r; goto top; use: print(old[0])", 0),
    ];
    for (size, uses) in kinds.into_iter().filter(|_| has_compiler()) {
        let mut text = String::from("func touch(p: int32[w]) { p[0] = 1 }\n");
        let mut choices = String::new();
        for (number, (body, _)) in bodies.iter().enumerate() {
            text += &format!(
                "func f{number}(n: int32) {{\nentry: i = 0; old = (ref<int32>)null\n\
                 top: allocate a[int32 * {size}] in Stack; allocate b[int32 * {size}] in Stack\n{uses}\n{body}\n}}\n"
            );
            choices += &format!("if (which == {number}) {{ f{number}(2) }}\n");
        }
        text += &format!("func main(which: int32) {{ allocate under[int32] in Stack\n{choices}free under }}");
        let inputs = (0..bodies.len() as u64).map(|which| vec![Argument::Value(vec![which])]).collect();
        assert_eq!(compare(&compile(&text).unwrap(), inputs), Ok(bodies.iter().map(|body| body.1).sum()), "{text}");
    }
}

#[test]
fn generated_graphs_agree() {
    compare_programs(generate::graph, &["", "", "--opt", "to-ssa", "to-ssa,copy-prop,from-ssa", "raise"]);
}

#[test]
fn loop_nests_agree() {
    let pipelines = ["", "parallelize(y)", "parallelize(x)", "vectorize(x, 2)", "vectorize(y, 3)", "tile(x, y, 2, 3)"];
    compare_programs(|seed| Nests(fastrand::Rng::with_seed(seed)).program("", false), &pipelines);
}

/// Prints each form, on every pair of edge values, for operands of this type.
fn operations(ty: Type) -> (Program, Vec<Argument>) {
    let (scalar, lanes) = (ty.scalar, usize::from(ty.lanes));
    let widened = |form: String| {
        let names = Scalar::ALL.into_iter().flat_map(|each| [(each, "("), (each, ")"), (each, ">")]);
        let spelled = |form: String, (each, after): (Scalar, &str)| {
            let wide = format!("{}{after}", Type::of(each).with_lanes(ty.lanes));
            form.replace(&format!("{each}{after}"), &wide)
        };
        names.fold(form, spelled)
    };
    let by_literals = [
        "a/3",
        "a/-3",
        "a/8",
        "a % 7",
        "a % 4",
        "a % -4",
        "a/0",
        "a/-1",
        "a << 3",
        "a >> 2",
        "a << -1",
        "a >> 99",
        "a*7",
        "min(a, 5)",
        "rounding_shift_right(a, 3)",
        "rounding_shift_left(a, -2)",
        "mul_shift_right(a, b, 5)",
        "rounding_mul_shift_right(a, b, 7)",
        "widening_mul(a, 3)",
        "select(a < b && !(b < 9), a, c)",
    ];
    let mut all = Vec::from_iter(forms(scalar).into_iter().chain(by_literals.map(String::from)).map(widened));
    all.retain(|form| type_of(form, ty).is_some());
    let prints = words::joined(all.iter().map(|form| format!("let r = {form}; print(\"{form}\", a, b, c, r)")), "\n");
    let index = if lanes > 1 { format!("ramp(i*{lanes}, 1, {lanes})") } else { "i".into() };
    let text = format!(
        "func each(a: {ty}, b: {ty}, c: {ty}) {{\n{prints}\n}}
         func main(x: {scalar}[n], y: {scalar}[n], z: {scalar}[n]) {{
           for (i, 0, n/{lanes}) {{ each(x[{index}], y[{index}], z[{index}]) }}
         }}"
    );
    let (edges, mut random) = (edges(scalar), fastrand::Rng::with_seed(0));
    let count = (edges.len() * edges.len()).next_multiple_of(lanes);
    let mut column = |column: usize| {
        let value = |row: usize| edges[[row, row / edges.len(), random.usize(..edges.len())][column] % edges.len()];
        Argument::Buffer(Buffer::from_values(scalar, vec![count as i32], (0..count).map(value)).unwrap())
    };
    (compile(&text).unwrap(), vec![column(0), column(1), column(2)])
}

fn compare_operations(lanes: impl Fn(usize) -> u16) {
    let is_tried = |scalar| is_thorough() || matches!(scalar, Scalar::I32 | Scalar::U8 | Scalar::F32);
    for (position, scalar) in Scalar::ALL.into_iter().enumerate().filter(|&(_, ty)| is_tried(ty) && has_compiler()) {
        let ty = Type::of(scalar).with_lanes(lanes(position));
        let (program, arguments) = operations(ty);
        assert_eq!(compare(&program, vec![arguments]).unwrap_or_else(|why| panic!("on {ty}, {why}")), 1);
    }
}

#[test]
fn scalar_operations_agree() {
    compare_operations(|_| 1);
}

#[test]
#[ignore = "slow"]
fn vector_operations_agree() {
    compare_operations(|position| [3, 16, 8][(position + seeds().start as usize) % 3]);
}

/// A C compiler rewrites what it sees together, so each form has neighbours: in a line, in a loop, and as vectors.
#[test]
#[ignore = "slow"]
fn floats_keep_their_roundings_and_signed_zeros() {
    // What even and odd elements get. `T` is the type, and `S`, `D` and `I` are float32, float64 and int32.
    let pairs = [
        ("a*b - c", "a*b + c"),
        ("a*b + c", "a*b - c"),
        ("a*b - b*c", "a*b + b*c"),
        ("a/2.0 - c", "a/2.0 + c"),
        ("a % b", "a + b*floor(a/b)"),
        ("lerp(a, b, c)", "a*(1.0 - c) - b*c"),
        ("T(D(S(a)))", "T(D(S(a)))"),
        ("T(D(S(D(a)*D(b))) - D(c))", "T(D(S(D(a)*D(b))) - D(c))"),
        ("T(I(S(D(a) - 1e-9)))", "T(I(S(D(a) - 1e-9)))"),
        ("T(I(a))", "T(I(a))"),
        ("0.0 - T(I(a))", "0.0 - abs(a)"),
        ("-(T(I(a)) + 0.0)", "0.0 - T(D(I(a)))"),
        ("min(0.0, -T(I(a)))", "max(-abs(a), 0.0)"),
    ];
    for scalar in [Scalar::F32, Scalar::F64].into_iter().filter(|_| has_compiler()) {
        let mut text = String::new();
        for (number, (even, odd)) in pairs.into_iter().enumerate() {
            // A loop that stores the two forms in turn. All loads come first, so none can alias a store.
            let stores = |count: usize, lanes: u16| {
                let (mut loads, mut stores) = (String::new(), String::new());
                for k in 0..count {
                    let at = format!("i*{} + {}", count * usize::from(lanes), k * usize::from(lanes));
                    let index = if lanes > 1 { format!("ramp({at}, 1, {lanes})") } else { at };
                    let mut form = [even, odd][k % 2].to_string();
                    for (letter, ty) in [('T', scalar), ('S', Scalar::F32), ('D', Scalar::F64), ('I', Scalar::I32)] {
                        form = form.replace(letter, &Type::of(ty).with_lanes(lanes).to_string());
                    }
                    loads += &format!(
                        "let r{k} = let a = x[{index}] in let b = y[{index}] in let c = z[{index}] in {form}\n"
                    );
                    stores += &format!("w[{index}] = r{k}\n");
                }
                format!("for (i, 0, n/{}) {{\n{loads}{stores}}}\nshow({number}, w)\n", count * usize::from(lanes))
            };
            text.extend([stores(2, 1), stores(4, 1), stores(2, 2), stores(2, 4)]);
        }
        let text = format!(
            "func show(number: int32, w: {scalar}[n]) {{ for (i, 0, n) {{ print(number, i, w[i]) }} }}
             func main(x: {scalar}[n], y: {scalar}[n], z: {scalar}[n], w: {scalar}[n]) {{\n{text}}}"
        );
        let (values, mut random) = ([0.0, -0.0, 0.1, 0.7, -0.3, 1.0, 3.0, 1e-45, 5e-324], fastrand::Rng::with_seed(0));
        let arguments = [(); 4].map(|()| {
            let column = (0..512).map(|_| scalar.float_bits(values[random.usize(..values.len())]));
            Argument::Buffer(Buffer::from_values(scalar, vec![512], column).unwrap())
        });
        let finished = compare(&compile(&text).unwrap(), vec![arguments.into()]);
        assert_eq!(finished.unwrap_or_else(|why| panic!("on {scalar}, {why}")), 1);
    }
}

/// Each program is a run of vector stores that the engine may join, with something in about half that forbids it.
#[test]
fn neighbouring_stores() {
    let text = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::from("func main(n: int32) {\nlet i = n % 4\n");
        for name in ["a", "b"] {
            text += &format!("allocate {name}[uint8 * 24]\nfor (k, 0, 24) {{ {name}[k] = uint8(k*k + n) }}\n");
        }
        let alias = random.choice(["b", "b", "a"]).unwrap();
        text += &format!("let p = {alias}\n");
        for _ in 0..12 {
            let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let target = pick(&["@", "i + @", "i + @", "i + 2*@", "int32(a[3] % 4) + @"]);
            let buffer = pick(&["a", "a", "b", "p"]);
            let source = pick(&[target, target, "@", "i + #", "1 + @"]);
            let other =
                pick(&["3", "@", "x2(b[i])", "x2(a[i + 2])", "x2(a[3])", "x2(p[i + 3])", "uint8x2(ramp(@, 3, 2))"]);
            let store = format!(
                "a[ramp({target}, 1, 2)] = {buffer}[ramp({source}, 1, 2)] {} {other}\n",
                pick(&["+", "^", "/"])
            );
            for at in [2, 4, 6, 8] {
                text += &store.replace('@', &at.to_string()).replace('#', &(at - 1).to_string());
            }
            text += "print(a[ramp(0, 1, 24)])\n";
        }
        text + "}"
    };
    compare_programs(text, &[""]);
}

/// Vector accesses and shuffles of every shape that has a quick path, at and near the ends of their buffers.
#[test]
#[ignore = "slow"]
fn vectors_that_move_lanes_agree() {
    let shapes = [("uint8", 64), ("int16", 16), ("float32", 16), ("int32", 8), ("uint16", 48), ("float64", 32)];
    for (element, n) in shapes.into_iter().filter(|_| has_compiler()) {
        let (half, on) = (n / 2, format!("ramp(i, 1, {n}) < x{n}(k)"));
        let mut forms = vec![
            format!("a[max(min(ramp(i, 1, {n}), x{n}(k)), 0) + x{n}(3)]"),
            format!("a[min(max(ramp(i, 2, {n}) + x{n}(1), 5), x{n}(k))]"),
            format!("a[(ramp(i, 7, {n}) ^ x{n}(k)) & 255]"),
            format!("a[ramp(300, k % 4, {n})]"),
            format!("(a[ramp(i + 80, 1, {n})] if {on})"),
            format!("interleave_vectors(a[ramp(k, 1, {half})], a[ramp(i + 80, 1, {half})])"),
            format!("slice_vectors(a[ramp(k, 1, {})], 1, 3, {n})", 3 * n),
            format!("concat_vectors(a[ramp(k, 1, 2)], a[ramp(9, 1, 2)], a[ramp(i + 80, 1, {})])", n - 4),
            format!("({element}x{n})vector_reduce_add(a[ramp(k, 1, {})])", 6 * n),
            format!("x{n}(vector_reduce_max(a[ramp(k, 1, {n})]))"),
        ];
        forms.extend([-3, -1, 2, 3, 5].map(|stride| format!("a[ramp(i + 280, {stride}, {n})]")));
        let mut body = words::joined(forms.iter().map(|form| format!("let v = {form}; print(v)\n")), "");
        for stride in [1, 2, 3, -1] {
            body += &format!("b[ramp(i + 200, {stride}, {n})] = v + b[ramp(i + 201, 1, {n})]\n");
            body += &format!("predicate ({on}) b[ramp(i + 300, {stride}, {n})] = v\n");
        }
        let program =
            compile(&format!("func main(a: {element}[w], b: out {element}[w], i: int32, k: int32) {{\n{body}}}"))
                .unwrap();
        let scalar = Scalar::named(element).unwrap();
        let value = |at: u64| if scalar.is_float() { scalar.float_bits(at as f64) } else { scalar.wrap(at * 37) };
        let buffer = Argument::Buffer(Buffer::from_values(scalar, vec![700], (0..700).map(value)).unwrap());
        let places = [(-80, 9), (-3, 90), (0, 200), (5, 20), (85, 90), (100, 90), (500, 90), (0, 699)];
        let input = |(i, k): (i64, i64)| {
            [&[buffer.clone(), buffer.clone()][..], &[i, k].map(|it| Argument::Value(vec![it as u64]))].concat()
        };
        assert_eq!(compare(&program, places.map(input).into()).unwrap_or_else(|why| panic!("{program}\n{why}")), 6);
    }
}
