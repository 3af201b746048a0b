//! Why a transformation cannot be done.

use super::request::{Job, Outcome};
use super::shape::Piece;
use crate::analysis::dependence::{Dependence, Nest, Place};
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::walk::deeper;
use crate::ir::*;
use crate::limits;
use crate::passes::RemarkKind;

/// The ways to leave an iteration early.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Break,
    Continue,
    Return,
    Assertion,
}

/// The first of these exits that leaves the loop whose body this is.
fn find_exit(ir: &Arena, body: &[Stmt], wanted: &[Exit], is_own: bool) -> Option<(Exit, Span)> {
    body.iter().find_map(|stmt| {
        let asserts = stmt.effects(ir).contains(Effects::ASSERTS);
        let exit = match stmt.kind {
            StmtKind::Break if is_own => Some(Exit::Break),
            StmtKind::Continue if is_own => Some(Exit::Continue),
            StmtKind::Return(_) => Some(Exit::Return),
            _ => (asserts || matches!(stmt.kind, StmtKind::Assert { .. })).then_some(Exit::Assertion),
        };
        let within = |block: &&Block| deeper(|| find_exit(ir, block, wanted, is_own && !stmt.is_loop()));
        exit.filter(|exit| wanted.contains(exit))
            .map(|exit| (exit, stmt.span))
            .or_else(|| stmt.blocks().iter().find_map(within))
    })
}

impl Job<'_> {
    pub fn refusal(&self, reason: &str) -> Diagnostic {
        Diagnostic::error(Code::Refused, format!("cannot apply `{}`: {reason}", words::excerpt(self.text)))
    }

    /// For what may change the result. With `force` it is a remark instead.
    pub fn unless_forced(&mut self, mut refusal: Diagnostic) -> Outcome {
        if !self.force {
            let forced = format!("{}, force)", self.text.trim_end_matches(')'));
            return Err(refusal.help(format!("`{forced}` does it anyway, so that you can see what goes wrong")));
        }
        refusal.code = None;
        refusal.message = refusal.message.replacen("cannot apply", "forced", 1);
        self.context.remarks.add(RemarkKind::Done, |_| refusal);
        Ok(())
    }

    /// Refuses a loop body that has one of these exits.
    pub fn check_exits(&mut self, body: &[Stmt], exits: &[Exit]) -> Outcome {
        let Some((exit, span)) = find_exit(self.ir(), body, exits, true) else { return Ok(()) };
        let name = ["`break`", "`continue`", "`return`", "assertion"][exit as usize];
        let refusal = self
            .refusal(&format!("the loop has an early exit, this {name}"))
            .label(span, "what runs before it would change");
        // A `break` or `continue` might be left with no loop around it.
        if matches!(exit, Exit::Break | Exit::Continue) { Err(refusal) } else { self.unless_forced(refusal) }
    }

    /// Refuses to write out a loop's body so often that the program would be too large to work with.
    pub fn check_room_for_copies(&self, piece: &Piece, copies: i32) -> Outcome {
        let mut size = 4;
        walk::for_each_stmt(&piece.header.body, &mut |stmt| {
            size += 1 + stmt.operands().iter().map(|&operand| self.ir().size(operand, limits::UNROLLED)).sum::<usize>();
        });
        if size.saturating_mul(copies as usize) <= limits::UNROLLED {
            return Ok(());
        }
        let limit = words::grouped(limits::UNROLLED as u64);
        let refusal = self.refusal(&format!("the copies would pass the limit of {limit} statements and nodes"));
        Err(refusal.label(piece.span, "this loop").help("ask for fewer copies"))
    }

    /// Refuses because of a dependence. `harm` says what would happen to its two ends.
    pub fn forbid(&mut self, nest: &Nest, dependence: &Dependence, harm: &str) -> Outcome {
        let ([source, sink], details, ir) = (nest.ends(dependence), nest.details(dependence), self.ir());
        let what = match source.place {
            Place::Output => "two prints".into(),
            Place::Stack => "two frees of `Stack` buffers".into(),
            Place::Var(var) | Place::Memory(Some(var), _) if nest.is_reduction(dependence) => {
                format!("the steps of the reduction into `{}`", ir[var].name)
            }
            Place::Var(var) => format!("two uses of the `var` `{}`", ir[var].name),
            Place::Memory(..) => format!(
                "the two ends of {} dependence",
                match nest.kind(dependence) {
                    "flow" => "a flow".into(),
                    kind => format!("an {kind}"),
                }
            ),
        };
        let reason = if details.is_certain {
            format!("{what} would {harm}")
        } else {
            format!("could not prove that it is safe: {what} might {harm}")
        };
        let verb = |writes: bool| match source.place {
            Place::Output => "prints",
            Place::Stack => "frees",
            _ if writes => "writes",
            _ => "reads",
        };
        let names: Vec<&str> =
            source.loops.iter().take(dependence.directions.len()).map(|&var| &*ir[var].name).collect();
        let when = |side: usize| {
            let values = details.example.iter().flat_map(|example| names.iter().zip(&example[side]));
            let text = words::joined(values.map(|(name, value)| format!("{name} = {value}")), ", ");
            if text.is_empty() {
                ["first", "later"][side].into()
            } else {
                format!("{} {text}", ["at", "later, at"][side])
            }
        };
        let object = match source.place {
            Place::Output | Place::Stack => "",
            _ if details.is_certain => " the same place",
            _ => " what may be the same place",
        };
        let mut refusal = self
            .refusal(&reason)
            .label(source.span, format!("this {} {}", verb(source.writes), when(0)))
            .label(sink.span, format!("this {}{object} {}", verb(sink.writes), when(1)))
            .note(format!("over ({}), {}", names.join(", "), dependence.vector(&details)));
        if details.may_wrap {
            refusal =
                refusal.note("with very large bounds the int32 index might wrap round, and come to an element twice");
        }
        if nest.is_reduction(dependence) && source.is_float {
            refusal = refusal
                .note("each float operation rounds, so another grouping gives another result; integers would be fine");
        }
        self.unless_forced(refusal)
    }
}
