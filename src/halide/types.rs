//! Settles the type of each buffer and argument: by the dump, else by a flag, else by an input file, else by a guess.

use super::buffers::Buffer;
use super::inference::{Evidence, Inferred, Weight};
use super::{Given, Lowered, spelling};
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::{Guess, Scalar};

pub struct Types<'a> {
    inferred: Inferred<'a>,
    /// The buffers whose elements nothing shows.
    guessed: Vec<(&'a str, Scalar, Span)>,
}

impl<'a> Types<'a> {
    /// Gives every one of `buffers` its element type.
    pub fn settle(inferred: Inferred<'a>, buffers: &mut [Buffer<'a>], given: Given) -> Lowered<Types<'a>> {
        let mut types = Types { inferred, guessed: vec![] };
        for (name, scalar) in &given.hints.types {
            types.obey_flag(name, *scalar, buffers)?;
        }
        for buffer in buffers.iter_mut().filter(|buffer| buffer.element.is_none()) {
            let evidence = types.evidence(buffer.name);
            if evidence.is_none_or(|evidence| evidence.weight == Weight::Width || evidence.scalar == Scalar::U8)
                && let Some(scalar) = (given.element_in_file)(&spelling(buffer.name))
                && evidence.is_none_or(|evidence| allows(evidence, scalar))
            {
                types.decide(buffer.name, scalar, buffer.span);
                buffer.element = Some(scalar);
            }
        }
        for buffer in buffers.iter_mut().filter(|buffer| buffer.element.is_none()) {
            let evidence = types.evidence(buffer.name);
            let scalar = evidence.map_or(Scalar::U8, |evidence| evidence.scalar);
            if evidence.is_none_or(|evidence| evidence.weight == Weight::Width) {
                types.guessed.push((buffer.name, scalar, buffer.span));
                types.decide(buffer.name, scalar, buffer.span);
            }
            buffer.element = Some(scalar);
        }
        Ok(types)
    }

    /// The type of a scalar argument, or the elements of a `realize`.
    pub fn of(&self, name: &str) -> Scalar {
        let evidence = self.evidence(name).filter(|evidence| evidence.weight > Weight::Width);
        evidence.map_or(Scalar::I32, |evidence| evidence.scalar)
    }

    pub fn is_guessed(&self, buffer: &str) -> bool {
        self.guessed.iter().any(|guessed| guessed.0 == buffer)
    }

    pub fn guess(&self) -> Option<Guess> {
        let span = self.guessed.first()?.2;
        let names = self.guessed.iter().map(|(name, ..)| format!("`{name}`"));
        let flags = self.guessed.iter().map(|(name, scalar, _)| format!("--type {name}={scalar}"));
        let doubt = format!("the dump does not give the element type of {}", words::list(names, "or"));
        let flags = words::joined(flags, " ");
        let way_out =
            format!("read the dump with `{flags}` or the right type, or give a file that has a type to `--in`");
        Some(Guess { span, doubt, way_out })
    }

    fn evidence(&self, name: &str) -> Option<Evidence> {
        self.inferred.evidence.get(self.inferred.classes.get(name)?).copied()
    }

    /// Fixes the type of a name, and so of all that must have the same.
    fn decide(&mut self, name: &str, scalar: Scalar, span: Span) {
        let scalar = if scalar == Scalar::Bool { Scalar::U8 } else { scalar };
        if let Some(&class) = self.inferred.classes.get(name) {
            self.inferred.evidence.insert(class, Evidence { scalar, weight: Weight::Certain, span });
        }
    }

    /// One set of flags may serve several dumps, so a flag for a name that is missing, or has its type, is passed over.
    fn obey_flag(&mut self, written: &str, scalar: Scalar, buffers: &mut [Buffer<'a>]) -> Lowered<()> {
        let is_meant = |name: &str| name == written || &*spelling(name) == written;
        let Some(&name) = self.inferred.classes.keys().find(|name| is_meant(name)) else { return Ok(()) };
        let buffer = buffers.iter_mut().find(|buffer| buffer.name == name);
        if buffer.as_ref().is_some_and(|buffer| buffer.element.is_some()) {
            return Ok(());
        }
        let evidence = self.evidence(name);
        if let Some(evidence) = evidence.filter(|&evidence| !allows(evidence, scalar)) {
            let needed = match evidence.weight {
                Weight::Width => format!("{} bits", evidence.scalar.bits()),
                _ => evidence.scalar.to_string(),
            };
            return Err(Diagnostic::error(Code::Input, format!("`--type {written}={scalar}` does not fit this dump"))
                .label(evidence.span, format!("this needs {needed} for `{name}`"))
                .help("correct the flag, or leave it out"));
        }
        let place = buffer.as_ref().map(|buffer| buffer.span).or(evidence.map(|evidence| evidence.span));
        self.decide(name, scalar, place.unwrap_or(Span::NONE));
        if let Some(buffer) = buffer {
            buffer.element = Some(scalar);
        }
        Ok(())
    }
}

/// Halide keeps a bool in a byte, so a buffer of either looks the same.
fn allows(evidence: Evidence, scalar: Scalar) -> bool {
    match evidence.weight {
        Weight::Width => evidence.scalar.bytes() == scalar.bytes(),
        _ => evidence.scalar == scalar || (evidence.scalar, scalar) == (Scalar::U8, Scalar::Bool),
    }
}
