//! In a run that must describe its fault, each check is made ahead, and reports the values that it failed on.
//!
//! A report goes to the host as a `print` does: the values of the loop variables around it, and then its own.

use super::spelling::call;
use super::survey::Home;
use super::{Emitter, Shown};
use crate::diagnostic::{Diagnostic, Span};
use crate::engine::faults;
use crate::ir::{Text, VarId};

/// A place that may fault.
pub struct Suspect {
    charge: Charge,
    span: Span,
    buffer: Option<Text>,
    function: Text,
    loops: Vec<Text>,
}

pub enum Charge {
    /// The values are the lane, the buffer's length, the indices and, if there are several, the extents.
    OutOfBounds {
        is_vector: bool,
        indices: usize,
        extents: usize,
    },
    /// The value is the reference, which is null or has been freed.
    Dangling {
        action: &'static str,
    },
    /// The value is the extent.
    NegativeExtent,
    Assertion(Text),
}

impl Emitter<'_> {
    /// Writes a report, which `opening` must make conditional.
    pub(super) fn suspect(&mut self, opening: &str, charge: Charge, place: (Span, Option<VarId>), values: &[String]) {
        let loops = &self.body.loop_variables[self.body.loop_variables.len().saturating_sub(faults::SHOWN_LOOPS)..];
        let mut words = Vec::from_iter(loops.iter().map(|&var| self.name(var)));
        words.extend_from_slice(values);
        let suspect = Suspect {
            charge,
            span: place.0,
            buffer: place.1.map(|buffer| self.ir[buffer].name.clone()),
            function: self.program[self.id].name.clone(),
            loops: loops.iter().map(|&var| self.ir[var].name.clone()).collect(),
        };
        let (line, count) = (self.unit.lines.len(), words.len());
        self.unit.lines.push(vec![Shown::Fault(Box::new(suspect))]);
        words.push("0".into());
        self.line(format!("{opening} print(run, {line}, (u64[]){{{}}}, {count});", words.join(", ")));
    }

    /// For a load, a store or a `free`. `opening` says when it happens at all.
    pub(super) fn suspect_reference(&mut self, opening: &str, action: &'static str, buffer: VarId, span: Span) {
        if self.describes_faults() && self.facts().homes[buffer] == Home::Reference {
            let reference = self.reference(buffer);
            let opening = format!("{opening} if ({} == slots)", call("slot_of", &[&reference]));
            self.suspect(&opening, Charge::Dangling { action }, (span, Some(buffer)), &[reference]);
        }
    }

    pub(super) fn suspect_extent(&mut self, extent: &str, place: (Span, Option<VarId>)) {
        if self.describes_faults() {
            self.suspect(&format!("if ({extent} < 0)"), Charge::NegativeExtent, place, &[extent.into()]);
        }
    }
}

impl Suspect {
    pub fn describe(&self, words: &[u64]) -> Diagnostic {
        let ((loop_values, values), span) = (words.split_at(self.loops.len()), self.span);
        let (name, integers) =
            (faults::name(self.buffer.as_ref()), Vec::from_iter(values.iter().map(|&word| word as i32)));
        let error = match self.charge {
            Charge::OutOfBounds { is_vector, indices, extents } => {
                let (indices, extents) = (&integers[2..][..indices], &integers[2 + indices..][..extents]);
                let is_outside = |&dimension: &usize| !(0..extents[dimension]).contains(&indices[dimension]);
                let dimension = (0..indices.len()).filter(|_| indices.len() > 1).find(is_outside);
                let lane = is_vector.then_some(values[0] as usize);
                faults::out_of_bounds(&name, span, lane, indices, extents, dimension, values[1] as usize)
            }
            Charge::Dangling { action } if values[0] == 0 => faults::null(&name, span, action),
            Charge::Dangling { action: faults::FREE } => faults::double_free(&name, span),
            Charge::Dangling { action } => faults::after_free(&name, span, action),
            Charge::NegativeExtent => faults::negative_extent(&name, span, integers[0]),
            Charge::Assertion(ref message) => faults::assertion(span, message),
        };
        let loops = self.loops.iter().zip(loop_values).map(|(name, &value)| (name, value as i32));
        faults::with_loops(error, &self.function, loops)
    }
}
