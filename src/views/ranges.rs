//! The range of each integer that is named, and of each index.

use super::graph::{Edge, Graph, Node};
use super::subject::Subject;
use super::{Picture, blocks};
use crate::analysis::cfg::Step;
use crate::analysis::ranges::{self, Event, Interval, Linear, Ranges};
use crate::diagnostic::Diagnostic;
use crate::ir::print::Context;
use crate::ir::*;

pub fn view(subject: &Subject) -> Result<Picture, Diagnostic> {
    let mut function = subject.facts.function.clone();
    let (entry, ir) = (&mut Ranges::of(&function), subject.facts.ir);
    let inputs = function.inputs().filter(|&var| ir[var].ty.is_integer());
    let facts = inputs.map(|var| format!("  {}", variable(entry, ir, var)));
    let mut groups: Vec<Vec<String>> = vec![std::iter::once(subject.signature()).chain(facts).collect()];
    let (mut loads, mut known) = (Vec::new(), PerStmt::<Vec<String>>::default());
    ranges::visit(&mut function, |ranges, ir, event| match event {
        Event::Load(load) => {
            let Op::Load { buffer, .. } = ir[load].op else { return };
            loads.extend(access(ranges, ir, subject.context, buffer, ir.load_parts(load).0));
        }
        Event::Reached(stmt) => {
            let mut facts = std::mem::take(&mut loads);
            match &stmt.kind {
                &(StmtKind::Let { var, value } | StmtKind::Assign { var, value }) if ir[var].ty.is_integer() => {
                    ranges.bind(ir, var, value);
                    facts.push(variable(ranges, ir, var));
                }
                StmtKind::Store(store) => {
                    facts.extend(access(ranges, ir, subject.context, store.buffer, &store.indices))
                }
                _ => {}
            }
            if !subject.is_structured() {
                known[stmt.id] = facts;
            } else if !facts.is_empty()
                || stmt.is_loop()
                || matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Assert { .. })
            {
                let header = subject.context.header(subject.facts.function, stmt, Default::default());
                groups.push(std::iter::once(header).chain(facts.iter().map(|fact| format!("  {fact}"))).collect());
            }
        }
        Event::Entered(header) => {
            let fact = format!("  {}", variable(ranges, ir, header.var));
            if let Some(group) = groups.last_mut() {
                group.push(fact);
            }
        }
    });
    if !subject.is_structured() {
        return by_block(subject, groups.concat(), &known);
    }
    if let Some(group) = groups.last_mut() {
        group.extend(loads.iter().map(|fact| format!("  {fact}")));
    }
    let edges = (1..groups.len()).map(|to| Edge { from: to - 1, to, label: "" }).collect();
    let nodes = groups.iter().map(|lines| Node { lines: lines.clone(), is_dashed: false, spans: vec![] }).collect();
    Ok(Picture::new(groups.concat(), vec![Graph { title: subject.signature(), nodes, edges }]))
}

/// Block form is listed whole, since a fact holds by way of the jumps that lead to it.
fn by_block(subject: &Subject, opening: Vec<String>, known: &PerStmt<Vec<String>>) -> Result<Picture, Diagnostic> {
    let mut picture = blocks::layout(subject, |block| {
        let mut lines = Vec::new();
        for &step in &subject.facts.cfg().blocks[block].steps {
            lines.extend(subject.step(step, Default::default()));
            if let Step::Do(id) = step {
                lines.extend(blocks::indented(known[id].clone()));
            }
        }
        Ok(lines)
    })?;
    picture.lines.splice(..1, opening);
    Ok(picture)
}

fn variable(ranges: &mut Ranges, ir: &Arena, var: VarId) -> String {
    let form = ranges.variable(ir, var);
    format!("{} is {}", ir[var].name, describe(ranges, &form, ir[var].ty))
}

fn describe(ranges: &Ranges, form: &Linear, ty: Type) -> String {
    match ranges.tight_interval(form, ty) {
        all if all == Interval::of(ty) => format!("any {}", ty.lane()),
        known => known.to_string(),
    }
}

fn access(ranges: &mut Ranges, ir: &Arena, printer: &Context, buffer: VarId, indices: &[ExprId]) -> Vec<String> {
    let verdicts = ranges.within_extents(ir, buffer, indices);
    let line = |(&index, is_within): (&ExprId, bool)| {
        let (form, text) = (ranges.exact(ir, index), printer.quote(ir, index));
        let verdict = if is_within { "within" } else { "may be outside" };
        format!("index {text} is {}, {verdict} `{}`", describe(ranges, &form, ir[index].ty), ir[buffer].name)
    };
    indices.iter().zip(verdicts).map(line).collect()
}
