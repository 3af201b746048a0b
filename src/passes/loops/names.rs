//! How a request names a loop or a `var`: `x` is the only one of that name in the program, and `x#2` the second.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::*;

/// How many candidates an error about a name points at.
const MOST_CANDIDATES: usize = 8;

struct Named {
    /// The name that the user sees.
    name: Text,
    function: FuncId,
    var: VarId,
    span: Span,
}

/// The program's loops or its `var`s, in the order of the text.
fn all(program: &Program, kind: VarKind) -> Vec<Named> {
    let mut all = Vec::new();
    for function in program.ids() {
        let ir = &program[function].ir;
        let renamed: FxHashMap<_, _> = names::clashes(&program[function]).into_iter().collect();
        walk::for_each_stmt(&program[function].body, &mut |stmt| {
            if let Some(var) = stmt.binder().filter(|&var| ir[var].kind == kind) {
                all.push(Named {
                    name: renamed.get(&var).unwrap_or(&ir[var].name).clone(),
                    function,
                    var,
                    span: stmt.span,
                });
            }
        });
    }
    all
}

/// What a request must say to mean this loop or `var`.
pub fn written_name(program: &Program, function: FuncId, var: VarId) -> String {
    let Var { name, kind, .. } = &program[function].ir[var];
    let all = all(program, *kind);
    let is_it = |each: &&Named| (each.function, each.var) == (function, var);
    let name = all.iter().find(is_it).map_or(name, |each| &each.name);
    let alike: Vec<&Named> = all.iter().filter(|each| each.name == *name).collect();
    match alike.iter().position(is_it) {
        Some(position) if alike.len() > 1 => format!("{name}#{}", position + 1),
        _ => name.to_string(),
    }
}

/// The loop or the `var` that is `written` at `span` of a request.
pub fn find(program: &Program, kind: VarKind, written: &str, span: Span) -> Result<(FuncId, VarId), Diagnostic> {
    let all = all(program, kind);
    let (name, number) = written.split_once('#').map_or((written, None), |(name, number)| (name, Some(number)));
    let alike: Vec<&Named> = all.iter().filter(|each| *each.name == *name).collect();
    let chosen = match number {
        None => alike.first().filter(|_| alike.len() == 1),
        Some(number) => number.parse::<usize>().ok().and_then(|number| alike.get(number.checked_sub(1)?)),
    };
    if let Some(chosen) = chosen {
        return Ok((chosen.function, chosen.var));
    }
    let (written, noun) = (words::excerpt(written), if kind == VarKind::Loop { "loop" } else { "`var`" });
    let message = match alike.len() {
        0 => format!("there is no {noun} `{written}`"),
        1 => format!("`{written}` does not pick out the only {noun} named `{name}`"),
        count => format!("`{written}` does not pick out one of the {count} {noun}s named `{name}`"),
    };
    let mut error = Diagnostic::error(Code::LoopName, message);
    if alike.is_empty() {
        let label = if kind == VarKind::Loop { "a loop is named by its variable" } else { "a `var` is wanted here" };
        return Err(error.label(span, label).help(what_there_is(program, kind, &all)));
    }
    for (position, each) in alike.iter().take(MOST_CANDIDATES).enumerate() {
        error = error.label(each.span, format!("this is `{name}#{}`", position + 1));
    }
    Err(error)
}

fn what_there_is(program: &Program, kind: VarKind, all: &[Named]) -> String {
    if let Some(&id) = program.ids_in(Form::Blocks).first() {
        return format!("`{}` is in block form, which has no `for` loops; run `raise` first", program[id].name);
    }
    let names = BTreeSet::from_iter(all.iter().map(|each| &*each.name));
    if names.is_empty() {
        return format!("the program has no {}", if kind == VarKind::Loop { "`for` loop" } else { "`var`" });
    }
    let quoted = names.iter().take(2 * MOST_CANDIDATES).map(|name| format!("`{name}`"));
    format!("the program has {}", words::list(quoted, "and"))
}
