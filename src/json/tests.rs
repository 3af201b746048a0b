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
        assert_round_trip(&apply(&program, "lower").unwrap());
    }
}

#[test]
#[ignore = "slow"]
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
        assert!(places(&read_reply(&reply, &origins).unwrap().0) == places(&program), "{program}");
    }
}

#[test]
fn comments_keep_their_order_wherever_they_stand() {
    let code = "func f ( a : int32 , b : int32 [ n ] ) -> int32 { \n if ( a > 0 ) { \n return 1 \n } \n \
                else if ( a < 0 ) { } else { b [ 0 ] = ( a + \n 2 ) ; print ( a ) } \n \n return 0 \n } \n \
                func g ( ) { } \n for ( i , 0 , 2 ) { while ( false ) { g ( ) } } \n { \n produce p \n { g ( ) \n } } \n";
    check_comments_in(code);
}

#[test]
fn comments_keep_their_order_among_blocks() {
    let function = "func f ( a : int32 ) -> int32 { \n entry: \n if ( a > 0 ) goto left else goto join \n \n left: b = 1 \n \
                    goto join \n join: \n let c : int32 = phi ( entry: a , left: b ) \n return c \n } \n";
    check_comments_in(function);
    check_comments_in("top: \n allocate b [ int32 * 1 ] \n release b \n \n end: \n return \n");
}

#[test]
fn any_word_is_a_label() {
    let words =
        "if else goto phi release return func let for in new out int32 uint8x4 ref true null inf é _ a.b$1 predicate";
    for (first, second) in words.split(' ').flat_map(|first| words.split(' ').map(move |second| (first, second))) {
        let text = format!(
            "start:\nif (true) goto {first} else goto {second}\n{first}:\ngoto {second}\n{second}:\n\
             let x: int32 = phi(start: 1, {first}: 2)\nprint(x)\n"
        );
        if first != second {
            assert_round_trip(&compile(&text).unwrap());
        }
    }
}

/// Puts numbered comments into gaps between tokens: into each gap alone, and then into many at once.
fn check_comments_in(code: &str) {
    let pieces: Vec<&str> = code.split(' ').chain([""]).collect();
    for seed in 0..pieces.len() + 3 * seeds().count() {
        let (mut random, mut text, mut count) = (fastrand::Rng::with_seed(seed as u64), String::new(), 0);
        for (position, piece) in pieces.iter().enumerate() {
            let mut is_due = if seed < pieces.len() { position == seed } else { random.u8(..5) == 0 };
            while is_due {
                let ends_line = *piece == "\n" && random.bool();
                text += &if ends_line { format!("// #{count}#\n") } else { format!("/* #{count}# */ ") };
                (count, is_due) = (count + 1, seed >= pieces.len() && random.bool());
            }
            text += &format!("{piece} ");
        }
        let program = compile(&text).unwrap();
        let formatted = program.to_string();
        let numbers = formatted.split('#').skip(1).step_by(2).map(|number| number.parse::<usize>().unwrap());
        assert!(numbers.eq(0..count), "{text}\n{formatted}");
        assert_eq!(compile(&formatted).unwrap().to_string(), formatted, "{text}");
        assert_round_trip(&program);
    }
}
