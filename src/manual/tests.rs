//! The short explanations, against the lexer, the checker, the interpreter and the manual.

use std::rc::Rc;

use super::{Kind, brief, briefs};
use crate::check;
use crate::engine::Limits;
use crate::host::MemoryHost;
use crate::ir::Scalar;
use crate::ir::intrinsic::Intrinsic;
use crate::passes;
use crate::session::{Reply, Session};

fn kind_of(word: &str) -> Option<Kind> {
    brief(word).map(|brief| brief.kind)
}

#[test]
fn every_keyword_type_built_in_and_pass_has_one() {
    let spellings = include_str!("../syntax/token.rs").split("#[token(\"").skip(1);
    let keywords = spellings.filter_map(|rest| rest.split('"').next());
    let keywords: Vec<&str> = keywords.filter(|word| word.starts_with(char::is_alphabetic)).collect();
    assert!(keywords.contains(&"gpu_lane") && keywords.contains(&"release"));
    for word in keywords.into_iter().chain(check::built_in_names()).chain(["phi"]) {
        assert!(kind_of(word).is_some_and(|kind| kind != Kind::Pass), "{word}");
    }
    for scalar in Scalar::ALL {
        let vector = if scalar == Scalar::Bool { "uint1x8".into() } else { format!("{scalar}x8") };
        for word in [scalar.to_string(), vector, format!("ref<{scalar}>"), format!("ref<ref<{scalar}>>")] {
            assert_eq!(kind_of(&word), Some(Kind::Type), "{word}");
        }
    }
    for name in passes::names() {
        assert_eq!(kind_of(name), Some(Kind::Pass), "{name}");
    }
    assert_eq!(brief("x8").unwrap().usage, "x8(value)");
    assert_eq!(brief("pow_f32").unwrap().usage, "pow_f32(x, y)");
    for word in ["", "x", "x1", "int", "int32x1", "int32 x", "ref<int32x4>", "ref<>", "popcount_f32"] {
        assert_eq!(kind_of(word), None, "{word}");
    }
}

#[test]
fn each_word_is_listed_once_and_is_in_the_manual() {
    let manual = [include_str!("../../docs/language.md"), include_str!("../../docs/blocks.md")].concat();
    let words: Vec<&str> = manual.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    for brief in briefs() {
        let name = brief.name.as_str();
        assert_eq!(briefs().iter().filter(|other| other.name == name).count(), 1, "{name}");
        // The manual shortens a family of names, as in `bitwise_and _or _xor`.
        let is_mentioned = words.iter().any(|&word| word == name || word.starts_with('_') && name.ends_with(word));
        assert!(is_mentioned || matches!(brief.kind, Kind::Pass | Kind::Type), "{name}");
    }
    for line in include_str!("targets.txt").lines() {
        assert!(passes::find(line.split(':').next().unwrap()).is_some(), "{line}");
    }
}

#[test]
fn a_signature_has_the_parameters_that_the_checker_wants() {
    for (name, intrinsic) in Intrinsic::all() {
        let count = brief(name).unwrap().parameters().len();
        assert!(intrinsic.arity().map_or(count > 1, |arity| arity == count), "{name}");
    }
    for (name, wanted) in [("for", "name|min|extent"), ("extract_bits", "a|first"), ("let", ""), ("print", "value|...")]
    {
        let brief = brief(name).unwrap();
        assert_eq!(Vec::from_iter(brief.parameters().into_iter().map(|at| &brief.usage[at])).join("|"), wanted);
    }
}

#[test]
fn every_example_uses_its_word_and_gives_its_answer() {
    let mut wrong = Vec::new();
    for brief in briefs() {
        let Some(example) = &brief.example else { continue };
        let mut session = Session::new(Rc::new(MemoryHost::default()), Limits::default(), Default::default());
        let mut answer = String::new();
        for reply in session.input(example.input) {
            match reply {
                Reply::Printed(text) => answer += text.trim_end(),
                Reply::Value { text, ty } => answer += &format!("{text}: {ty}"),
                Reply::Errors(errors) => answer += &errors[0].diagnostic.message,
                _ => {}
            }
        }
        if answer != example.output || !example.input.contains(&brief.name) {
            wrong.push(format!("{} ==> {answer}", example.input));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
