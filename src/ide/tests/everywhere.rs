//! Every position of every example, and generated programs, whole and damaged.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{edited, examples, hir_examples, step};
use crate::diagnostic::Span;
use crate::ide::{self, Document, Lines, Position};
use crate::tests::fuzz::damaged;
use crate::tests::properties::{behaviour, compile, inputs, keeps, observe, seeds};
use crate::validate::generate;

/// Says whether there was something to hover over.
fn ask(document: &Document, at: Position) -> bool {
    let typed = ide::completions(document, at).range;
    assert!(typed.start <= at && typed.end == at, "{typed:?} at {at:?}");
    ide::signature(document, at);
    let hover = ide::hover(document, at);
    assert!(hover.as_ref().is_none_or(|it| it.range.start <= at && at <= it.range.end), "{hover:?} at {at:?}");
    hover.is_some()
}

fn offsets(text: &str, step: usize) -> impl Iterator<Item = usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).step_by(step)
}

#[test]
fn every_position_of_every_example_can_be_hovered_and_completed() {
    for (name, text) in examples() {
        let (document, lines) = (Document::new(&name, &text), Lines::of(&text));
        assert!(document.errors.is_empty(), "{name}");
        let hovers = offsets(&text, step(37)).filter(|&at| ask(&document, lines.position(at))).count();
        assert!(hovers > 0 || step(37) > 1, "{name}");
        for mention in document.names().mentions.iter().filter(|it| it.symbol.is_some()).step_by(step(7)) {
            assert!(ask(&document, document.position(mention.span.start)), "{name}: {:?}", mention.span);
        }
    }
}

#[test]
fn so_can_every_example_that_is_cut_short_at_any_position() {
    for (name, text) in examples() {
        for end in offsets(&text, step(if name.ends_with(".stmt") { 997 } else { 61 })) {
            let (document, lines) = (Document::new(&name, &text[..end]), Lines::of(&text[..end]));
            ask(&document, lines.position(end));
            // Some earlier place too, and another for each cut.
            ask(&document, lines.position(text.floor_char_boundary(end * 7919 % (end + 101) % (end + 1))));
            // What was defined before the cut is still known.
            assert!(
                !text[..end].contains(" {\n") || !text[..end].contains("func ") || !ide::outline(&document).is_empty()
            );
        }
    }
}

#[test]
fn every_service_takes_damaged_text() {
    let examples = examples();
    for seed in seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let (name, mut text) = random.choice(&examples).unwrap().clone();
        for _ in 0..random.u8(1..4) {
            text = damaged(&text, &mut random);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let (document, lines) = (Document::new(&name, &text), Lines::of(&text));
            let is_accepted = crate::load::from_text(&name, text.clone(), &mut Default::default()).is_ok();
            assert_eq!(document.errors.is_empty(), is_accepted);
            for fix in ide::diagnostics(&document).into_iter().filter_map(|problem| problem.fix) {
                assert_ne!(edited(&text, &[fix.edit]), text);
            }
            ide::outline(&document);
            ide::format(&document);
            for _ in 0..8 {
                let at = lines.position(text.floor_char_boundary(random.usize(..=text.len())));
                ask(&document, at);
                assert_eq!(ide::definition(&document, at).is_some(), !ide::references(&document, at).is_empty());
                let _ = (ide::rename(&document, at, "fresh"), ide::offers(&document, at));
            }
        }));
        assert!(outcome.is_ok(), "seed {seed}:\n{text}");
    }
}

fn generated() -> impl Iterator<Item = (u64, String)> {
    seeds()
        .step_by(4)
        .map(|seed| (seed, if seed % 12 == 0 { generate::graph(seed) } else { generate::program_or_traps(seed) }))
}

#[test]
fn each_name_means_what_it_does_to_the_checker() {
    for text in hir_examples().map(|example| example.1).chain(generated().map(|program| program.1)) {
        let document = Document::new("names.hir", &text);
        let symbol = |span: Span| document.names().mention_at(span.start).and_then(|mention| mention.symbol);
        let mut seen = rustc_hash::FxHashSet::default();
        for ir in document.program.functions.iter().map(|function| &function.ir) {
            for var in ir.vars() {
                assert!(symbol(var.span).is_some_and(|id| seen.insert(id)), "`{}` in\n{text}", var.name);
            }
            for node in ir.nodes() {
                // A predicated load starts with its parenthesis.
                let Some(var) = node.op.variable().filter(|_| !document.text(node.span).starts_with('(')) else {
                    continue;
                };
                assert_eq!(symbol(node.span), symbol(ir[var].span), "`{}` in\n{text}", ir[var].name);
            }
        }
    }
}

/// Names are tried that other variables have, so that some would be captured.
#[test]
fn a_rename_that_is_not_refused_keeps_the_code() {
    let (mut done, mut refused) = (0, 0);
    for (seed, text) in generated() {
        let (document, mut random) = (Document::new("rename.hir", &text), fastrand::Rng::with_seed(seed));
        let symbols = &document.names().symbols;
        for _ in 0..if symbols.is_empty() { 0 } else { 4 } {
            let [target, other] = [(); 2].map(|()| random.choice(symbols).unwrap().name);
            let Ok(edits) = ide::rename(&document, document.position(target.start), document.text(other)) else {
                refused += 1;
                continue;
            };
            let renamed = compile(&edited(&text, &edits)).unwrap();
            for (old, new) in document.program.functions.iter().zip(&renamed.functions) {
                assert!(old.ir.nodes().iter().map(|it| it.op).eq(new.ir.nodes().iter().map(|it| it.op)), "seed {seed}");
            }
            done += 1;
        }
    }
    assert!(done > 0 && refused > 0, "{done} were done and {refused} refused");
}

#[test]
fn a_pass_on_one_function_keeps_the_behaviour_of_the_program() {
    let mut applied = 0;
    for (seed, text) in generated() {
        let (document, mut random) = (Document::new("apply.hir", &text), fastrand::Rng::with_seed(seed));
        for attempt in 0..3 {
            let at = Lines::of(&text).position(text.floor_char_boundary(random.usize(..text.len())));
            let offers = ide::offers(&document, at).unwrap();
            let Some(offer) = random.choice(&offers) else { continue };
            let passes = if attempt == 0 { "opt" } else { &offer.passes };
            let Ok(edits) = ide::apply(&document, at, passes) else { continue };
            let after = compile(&edited(&text, &edits)).unwrap();
            for arguments in inputs(&document.program, seed).into_iter().take(2) {
                let wanted = observe(&document.program, &arguments, 100_000);
                if behaviour(&document.program, &arguments, 100_000).is_ok() {
                    keeps(&wanted, &after, &arguments).unwrap_or_else(|error| panic!("seed {seed}, {passes}: {error}"));
                }
            }
            applied += 1;
        }
    }
    assert!(applied > 0);
}
