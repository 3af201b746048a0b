//! The formula for each operator at each type must give what the interpreter prints.

use super::{Proof, has_solver, proof};
use crate::engine::Argument;
use crate::ir::builtin::Meaning;
use crate::ir::{Builtin, Reduction, Scalar, Type};
use crate::validate::properties::{behaviour, compile};

const UNMODELLED: [&str; 5] =
    ["lerp", "rounding_shift_left", "rounding_shift_right", "mul_shift_right", "rounding_mul_shift_right"];
const EXACT_LIBRARY: [&str; 5] = ["sqrt", "floor", "ceil", "round", "trunc"];
const SAMPLES: usize = 24;

fn edges(ty: Scalar) -> Vec<u64> {
    if ty.is_float() {
        let sizes = [0.0, 0.1, 0.5, 1.0, 2.5, 127.5, 256.0, 2147483648.0, 1e19, 1e-45, 3e38, f64::INFINITY, f64::NAN];
        return sizes.iter().flat_map(|&size| [ty.float_bits(size), ty.float_bits(-size)]).collect();
    }
    let ((least, greatest), bits) = (ty.range(), i128::from(ty.bits()));
    let values = [0, 0, 1, -1, 2, -2, 7, -7, bits - 1, bits, -bits, least, least + 1, greatest, greatest / 3];
    values.iter().map(|&value| ty.wrap(value as u64)).collect()
}

/// Expressions of `a`, `b` and `c`. Many suit only some types.
fn forms(ty: Scalar) -> Vec<String> {
    let binary = "+ - * / % << >> & | ^ == != < <= > >= && ||".split(' ').map(|op| format!("a {op} b"));
    let others = "-a;!a;~a;min(a, b);max(a, b);select(a < b, b, c);if_then_else(a == b, b, c);mux(int8(a), b, c, a);\
        extract_element(ramp(a, b, 4), 3);extract_element(ramp(ramp(a, b, 2), x2(c), 3), 5);\
        extract_element(interleave_vectors(x2(a), x2(b)), 1);extract_element(reinterpret<uint8x4>(a), 2);\
        reinterpret<uint64>(concat_vectors(a, b))";
    let mut forms: Vec<String> = binary.chain(others.split(';').map(String::from)).collect();
    forms.extend(Reduction::NAMED.map(|(name, _)| format!("{name}(concat_vectors(a, b, c))")));
    for to in Scalar::ALL {
        forms.extend([format!("{to}(a)"), format!("reinterpret<{to}>(a)"), format!("({to})saturating_cast(a)")]);
        forms.push(format!("({to})extract_bits(a, int32(b) % 80 - 8)"));
    }
    for row in Builtin::all().map(Builtin::row).filter(|row| !UNMODELLED.contains(&row.name)) {
        if !matches!(row.meaning, Meaning::Library(_)) || EXACT_LIBRARY.contains(&row.name) {
            forms.extend(
                ["a", "a, b", "a, b, c", "a, uint8(b)", "a, int8(b)"].map(|args| format!("{}({args})", row.name)),
            );
        }
    }
    forms.retain(|form| type_of(form, ty).is_some());
    forms
}

fn type_of(form: &str, ty: Scalar) -> Option<Type> {
    let program = compile(&format!("func f(a: {ty}, b: {ty}, c: {ty}) {{ print({form}) }}")).ok()?;
    let function = &program.functions[0];
    Some(function.ir[function.body[0].operands()[0]].ty)
}

/// An expression with these bits. The solver sees that `x & 0` is zero, but the encoder does not, so it cannot fold.
fn spelled(ty: Scalar, bits: u64, zero: &str) -> String {
    let bits = format!("((uint64){} + {zero})", ty.unsigned().wrap(bits));
    match ty {
        Scalar::Bool => format!("{bits} == 1"),
        _ => format!("reinterpret<{ty}>(uint{}{bits})", ty.bits()),
    }
}

#[test]
fn each_operator_agrees_with_the_interpreter_on_edge_values() {
    if !has_solver() {
        return;
    }
    let mut random = fastrand::Rng::with_seed(1);
    for ty in Scalar::ALL {
        let (forms, edges) = (forms(ty), edges(ty));
        assert!(forms.len() > 20, "{ty}");
        let prints: String = forms.iter().map(|form| format!("print({form})\n")).collect();
        let mut text = format!("func all(a: {ty}, b: {ty}, c: {ty}) {{\n{prints}}}\nfunc main(x: uint64) {{\n");
        for &a in edges.iter().cycle().take(SAMPLES.max(edges.len())) {
            let [b, c] = [(); 2].map(|()| edges[random.usize(..edges.len())]);
            text += &format!("all({})\n", [a, b, c].map(|bits| spelled(ty, bits, "(x & 0)")).join(", "));
        }
        text += "}";
        let printed = behaviour(&compile(&text).unwrap(), &[Argument::Value(vec![0])], u64::MAX).unwrap();
        let types: Vec<Scalar> = forms.iter().map(|form| type_of(form, ty).unwrap().scalar).collect();
        let lines = printed.lines().take(forms.len() * SAMPLES.max(edges.len())).zip(types.iter().cycle());
        let expected = lines.map(|(line, &ty)| format!("print({})\n", spelled(ty, ty.read(line).unwrap(), "0")));
        let expected = format!("func main(x: uint64) {{\n{}}}", expected.collect::<String>());
        assert_eq!(proof([&text, &expected]), Proof::Proved, "{ty}");
    }
}
