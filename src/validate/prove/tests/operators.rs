//! The formula for each operator at each type must give what the interpreter prints.

use super::{Proof, has_solver, proof};
use crate::engine::Argument;
use crate::ir::builtin::Meaning;
use crate::ir::{Builtin, Scalar};
use crate::tests::forms::{edges, forms, type_of};
use crate::tests::properties::{behaviour, compile};

const UNMODELLED: [&str; 5] =
    ["lerp", "rounding_shift_left", "rounding_shift_right", "mul_shift_right", "rounding_mul_shift_right"];
const EXACT_LIBRARY: [&str; 5] = ["sqrt", "floor", "ceil", "round", "trunc"];
const SAMPLES: usize = 24;

fn is_modelled(form: &str) -> bool {
    let name = form.split('(').next().unwrap();
    let is_library = Builtin::named(name).is_some_and(|builtin| matches!(builtin.row().meaning, Meaning::Library(_)));
    !UNMODELLED.contains(&name) && (!is_library || EXACT_LIBRARY.contains(&name))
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
        let (forms, edges) = (Vec::from_iter(forms(ty).into_iter().filter(|form| is_modelled(form))), edges(ty));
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
