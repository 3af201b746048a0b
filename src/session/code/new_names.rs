//! An unknown name becomes a parameter of `main`, unless it was surely meant for something else.

use rustc_hash::FxHashSet;

use super::slips::unknown_name;
use crate::diagnostic::{Diagnostic, words};
use crate::ir::{Function, Param, Var, VarKind, walk};

/// The variables that were defined before the name `new` was first used. In `var n = n`, the `var` is not yet.
fn older_than<'a>(main: &'a Function, new: &Var, added: &[Param]) -> Vec<&'a Var> {
    let mut unfinished = None;
    walk::for_each_stmt(&main.body, &mut |stmt| {
        if !stmt.has_blocks() && (stmt.span.start..stmt.span.end).contains(&new.span.start) {
            unfinished = stmt.binder();
        }
    });
    // By place, since a new buffer's extents have its span.
    let new_places: FxHashSet<u32> = added.iter().map(|param| main.ir[param.var].span.start).collect();
    let mut older = Vec::new();
    for id in walk::binders(main) {
        let var = &main.ir[id];
        if var.span.start < new.span.start && Some(id) != unfinished && !new_places.contains(&var.span.start) {
            older.push(var);
        }
    }
    older
}

/// Fails if a name that has just become one of the parameters `added` to `main` was surely meant for an older variable.
pub fn check_spellings(main: &Function, added: &[Param], is_statement: bool) -> Result<(), Diagnostic> {
    for param in added {
        let new = &main.ir[param.var];
        let older = older_than(main, new, added);
        let error = unknown_name(&new.name).label(new.span, "not defined");
        // A loop's `i` is often used again.
        let is_meant = |old: &Var| old.name == new.name && (is_long(new) || is_statement && old.kind != VarKind::Loop);
        if let Some(ended) = older.iter().rfind(|old| is_meant(old)) {
            let help = format!("to use it after its block, declare it above that: `var {} = 0`", new.name);
            return Err(error.label(ended.span, "the scope of this one has ended").help(help));
        }
        let candidates = older.iter().filter(|old| may_be_misspelt_as(old, new)).map(|old| &*old.name);
        if let Some(help) = words::did_you_mean(&new.name, candidates) {
            return Err(error.help(help));
        }
    }
    Ok(())
}

fn is_long(var: &Var) -> bool {
    var.name.len() > 2
}

fn may_be_misspelt_as(old: &Var, new: &Var) -> bool {
    if !is_long(new) {
        // Short names are all near each other, so only `X` for `x` counts.
        let is_alike = old.kind != VarKind::Loop && old.ty.is_ref() == new.ty.is_ref();
        return is_alike && old.name != new.name && old.name.eq_ignore_ascii_case(&new.name);
    }
    // `row1` and `row2` are two names.
    old.name.trim_end_matches(char::is_numeric) != new.name.trim_end_matches(char::is_numeric)
}

/// What else the `input` that has `added` these parameters to `main` may have meant.
pub fn other_readings(input: &str, main: &Function, added: &[Param]) -> Vec<String> {
    let mut readings = Vec::new();
    if let Some(code) = forgotten_quotes(input) {
        readings.push(format!("if you meant text, `:undo` and write `{code}`"));
    }
    let mut stored = Vec::new();
    walk::for_each_stmt(&main.body, &mut |stmt| stored.extend(stmt.written_buffer()));
    for param in added {
        let new = &main.ir[param.var];
        let name = &new.name;
        if let VarKind::Buffer { rank } = new.kind
            && stored.contains(&param.var)
        {
            let extents = " * 16".repeat(rank.into());
            readings.push(format!("for an empty buffer, `:undo` and first write `allocate {name}[int32{extents}]`"));
        } else if older_than(main, new, added).iter().any(|old| old.name == *name) {
            readings.push(format!("the loop's `{name}` ended with the loop; if you meant that one, `:undo`"));
        }
    }
    readings
}

/// The input with its quotes, if it is like `print(hello)`.
fn forgotten_quotes(input: &str) -> Option<String> {
    let text = input.trim().strip_prefix("print(")?.strip_suffix(')')?;
    let is_prose = text.split(", ").all(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
    is_prose.then(|| format!("print(\"{}\")", words::excerpt(text)))
}
