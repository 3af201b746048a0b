//! The form loses nothing.

use super::*;
use crate::diagnostic::Sources;
use crate::ir::equal::same_function;
use crate::ir::{Function, walk};
use crate::tests::properties::{apply, compile, seeds};
use crate::validate::generate;
use crate::{load, report};

fn assert_round_trip(program: &Program) {
    let (json, mut sources) = (write(program, None).unwrap(), Sources::default());
    let read = load::from_text("program.json", json, &mut sources);
    let read = read.unwrap_or_else(|errors| panic!("{}{program}", report::errors(&errors, &sources)));
    assert_eq!(read.to_string(), program.to_string());
    assert!(program.functions.iter().zip(&read.functions).all(|(a, b)| same_function(a, b)), "{program}");
}

#[test]
fn generated_programs_round_trip() {
    for seed in seeds() {
        let program = compile(&generate::program(seed)).unwrap();
        assert_round_trip(&program);
        assert_round_trip(&apply(&program, "inline-lets,simplify,cse").unwrap());
    }
}

#[test]
fn a_long_chain_round_trips() {
    assert_round_trip(&compile(&format!("func f(x: int32) {{ print(x{}) }}", " + x".repeat(100_000))).unwrap());
}

#[test]
fn a_reply_keeps_the_places_of_statements_and_expressions() {
    let places = |program: &Program| {
        let mut places = Vec::new();
        for Function { body, ir, .. } in &program.functions {
            walk::for_each_stmt(body, &mut |stmt| places.extend((!stmt.is_note()).then_some(stmt.span)));
            walk::for_each_operand(body, |root| {
                ir.find(root, |expr| {
                    places.push(ir[expr].span);
                    false
                });
            });
        }
        places
    };
    for seed in 0..30 {
        let (program, mut origins) = (compile(&generate::program(seed)).unwrap(), Origins::new());
        let reply = Sources::default().add("reply", write(&program, Some(&mut origins)).unwrap()).unwrap();
        assert!(places(&read_reply(&reply, &origins).unwrap()) == places(&program), "{program}");
    }
}
