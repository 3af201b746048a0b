//! What to try when passes have changed nothing. Other passes are run on a copy, until one does change it.

use std::time::Duration;

use super::{Reply, Session, Suggestion};
use crate::analysis::size;
use crate::diagnostic::Sources;
use crate::ir::{Form, Program};
use crate::manual;
use crate::passes::{self, Forms, Options, Pass, Pipeline};

/// The optimisations that are tried, in families that do like work. The family of the pass that failed comes first.
const FAMILIES: [&[&str]; 6] = [
    &["const-prop", "simplify"],
    &["cse", "gvn", "unify-lets", "lvn", "gcse", "pre", "cse(lift-all)"],
    &["licm", "unswitch", "mem2reg", "strength-reduce"],
    &["dce", "copy-prop", "simplify-cfg"],
    &["stack-promote", "early-free"],
    &["inline"],
];

/// The search ends when it has handed this many statements and nodes to passes in all, or has taken this long.
const MOST_WORK: usize = 400_000;
const MOST_TIME: Duration = Duration::from_secs(1);

fn pass_of(request: &str) -> Option<&'static Pass> {
    passes::find(request.split('(').next().unwrap_or_default().trim())
}

impl Session {
    /// `tried` are the passes that have left `program` as it is, as they were asked for.
    pub(super) fn what_else(&self, program: &Program, tried: &[String]) -> Option<Reply> {
        let only = if let [request] = tried { pass_of(request) } else { None };
        // That is a test, which has passed.
        if only.is_some_and(|pass| pass.name == "verify-ssa") {
            return None;
        }
        let looks_for = only.and_then(|pass| Some((pass.name, manual::looks_for(pass)?)));
        let mut candidates = candidates(program, only);
        candidates.retain(|candidate| !tried.contains(candidate));
        Some(Reply::Advice { looks_for, instead: self.first_to_change(program, candidates) })
    }

    fn first_to_change(&self, program: &Program, candidates: Vec<String>) -> Option<Suggestion> {
        let size: usize = program.functions.iter().map(|it| 1 + size::up_to(&it.ir, &it.body, MOST_WORK)).sum();
        if size > MOST_WORK {
            return None;
        }
        let (started, text) = (self.host.now(), program.to_string());
        let options = Options { interrupt: Some(&self.limits.interrupt), ..Options::default() };
        for request in candidates.into_iter().take(MOST_WORK / size) {
            let (pipeline, mut copy) = (Pipeline::parse(&request, &mut Sources::default()), program.clone());
            let outcome = pipeline.and_then(|pipeline| pipeline.run(&*self.host, &mut copy, options, |_, _, _| {}));
            if outcome.is_ok() && copy.to_string() != text {
                return Some(Suggestion { summary: pass_of(&request)?.summary(), pass: request });
            }
            if self.host.now() - started > MOST_TIME {
                break;
            }
        }
        None
    }
}

/// The passes to try, the most helpful first.
fn candidates(program: &Program, failed: Option<&Pass>) -> Vec<String> {
    let mut all = Vec::new();
    match failed {
        Some(pass) if pass.forms == Forms::Structured && !program.ids_in(Form::Blocks).is_empty() => all.push("raise"),
        Some(pass) if pass.name == "from-ssa" => all.push("to-ssa"),
        _ => {}
    }
    let mut families = FAMILIES;
    families.sort_by_key(|family| !failed.is_some_and(|pass| family.contains(&pass.name)));
    all.extend(families.concat());
    // On structured code a pass for blocks would seem to work, but only because `lower` runs before it.
    if !program.ids_in(Form::Structured).is_empty() {
        all.retain(|&request| pass_of(request).is_some_and(|pass| pass.forms != Forms::Blocks));
    }
    // With nothing to optimise, there is still another form to see.
    let unroll = super::transform::loop_names(program).pop().map(|name| format!("unroll({name}, 2)"));
    all.into_iter().map(String::from).chain(unroll).chain(["lower".into(), "raise".into()]).collect()
}
