//! The pipeline's buffers and scalar arguments, and the signature that they make.

use std::ops::{Index, IndexMut};

use super::{Hints, Lowered, Lowering, Value, malformed, spelling};
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::*;

pub struct Buffer<'a> {
    pub name: &'a str,
    pub span: Span,
    pub element: Option<Scalar>,
    pub rank: usize,
    pub is_output: bool,
    /// The coordinates of its first element, each a literal or a name. Those that are missing are 0.
    pub mins: Vec<ExprId>,
    var: Option<VarId>,
    extents: Vec<VarId>,
}

impl<'a> Buffer<'a> {
    pub fn named(name: &'a str, span: Span) -> Buffer<'a> {
        Buffer { name, span, element: None, rank: 0, is_output: false, mins: vec![], var: None, extents: vec![] }
    }
}

/// The pipeline's own buffers come first, and then each that it allocates.
pub struct Buffers<'a> {
    all: Vec<Buffer<'a>>,
    parameters: usize,
}

impl<'a> Index<usize> for Buffers<'a> {
    type Output = Buffer<'a>;

    fn index(&self, buffer: usize) -> &Buffer<'a> {
        &self.all[buffer]
    }
}

impl IndexMut<usize> for Buffers<'_> {
    fn index_mut(&mut self, buffer: usize) -> &mut Self::Output {
        &mut self.all[buffer]
    }
}

impl<'a> Buffers<'a> {
    pub fn new(all: Vec<Buffer<'a>>) -> Buffers<'a> {
        Buffers { parameters: all.len(), all }
    }

    pub fn parameter(&self, name: &str) -> Option<usize> {
        self.all[..self.parameters].iter().position(|buffer| buffer.name == name)
    }

    pub fn allocated(&mut self, var: VarId, mins: Vec<ExprId>) -> Value<'a> {
        self.all.push(Buffer { var: Some(var), rank: mins.len(), mins, ..Buffer::named("", Span::NONE) });
        Value::Pointer(self.all.len() - 1)
    }

    /// Moves the buffers that `--min` names. Gives a warning for each name that is no buffer's.
    pub fn place(&mut self, ir: &mut Arena, hints: &Hints) -> Lowered<Vec<Diagnostic>> {
        let (parameters, mut warnings) = (&mut self.all[..self.parameters], Vec::new());
        for (name, mins) in &hints.mins {
            let is_meant = |buffer: &&mut Buffer| buffer.name == name || *spelling(buffer.name) == **name;
            let Some(buffer) = parameters.iter_mut().find(is_meant) else {
                let warning =
                    Diagnostic::remark(format!("warning: `--min` names `{name}`, which this dump does not have"));
                warnings.push(warning.maybe_help(words::did_you_mean(name, parameters.iter().map(|it| it.name))));
                continue;
            };
            if mins.len() > buffer.rank {
                let (numbers, dimensions) =
                    (words::count(mins.len(), "number"), words::count(buffer.rank, "dimension"));
                return Err(Diagnostic::error(
                    Code::Input,
                    format!("`--min` gives {numbers}, but `{name}` has {dimensions}"),
                ));
            }
            buffer.mins = mins.iter().map(|&min| ir.integer(Type::INT32, min.into(), buffer.span)).collect();
        }
        Ok(warnings)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn extents(&mut self, buffer: usize) -> &[VarId] {
        let Buffer { name, span, rank, extents, .. } = &mut self.buffers[buffer];
        for dimension in extents.len()..*rank {
            let name = spelling(&format!("{name}.extent.{dimension}"));
            extents.push(self.ir.declare(name, Type::INT32, VarKind::Param, *span));
        }
        extents
    }

    pub(super) fn min(&mut self, buffer: usize, dimension: usize, span: Span) -> ExprId {
        match self.buffers[buffer].mins.get(dimension) {
            Some(&min) => self.ir.at(min, span),
            None => self.ir.zero(Type::INT32, span),
        }
    }

    pub(super) fn buffer_var(&mut self, buffer: usize) -> VarId {
        let Buffer { name, span, element, rank, var, .. } = &mut self.buffers[buffer];
        *var.get_or_insert_with(|| {
            let ty = Type::of(element.expect("the types are settled before lowering")).reference();
            self.ir.declare(spelling(name), ty, VarKind::Buffer { rank: *rank as u16 }, *span)
        })
    }

    /// A name that nothing binds is a scalar argument.
    pub(super) fn argument(&mut self, name: Span, stated: Option<Type>) -> Lowered<VarId> {
        let text = self.source.slice(name);
        if let Some(&(_, var)) = self.state.scalars.iter().find(|scalar| scalar.0 == text) {
            return Ok(var);
        }
        let is_declared = |all: &Vec<Span>| all.iter().any(|&argument| self.source.slice(argument) == text);
        if !self.arguments.as_ref().is_none_or(is_declared) || self.state.scalars.len() >= crate::limits::LIST_LENGTH {
            return Err(malformed(name, format!("`{text}` is not defined, and is not an argument")));
        }
        let ty = stated.unwrap_or(Type::of(self.types.of(text)));
        let var = self.ir.declare(spelling(text), ty, VarKind::Param, name);
        self.state.scalars.push((text, var));
        Ok(var)
    }

    /// In the dump's own order if it has one, and otherwise inputs, the scalars that are used, and outputs.
    pub(super) fn signature(&mut self, is_used: &PerVar<bool>) -> Vec<Param> {
        let mut params = Vec::new();
        for buffer in 0..self.buffers.parameters {
            let var = self.buffer_var(buffer);
            let shape = Some(self.extents(buffer).iter().copied().map(Extent::Binds).collect());
            let Buffer { name, is_output, .. } = self.buffers[buffer];
            params.push((name, Param { var, default: None, shape, is_out: is_output }));
        }
        let scalar = |var, default| Param { var, default, shape: None, is_out: false };
        for &(name, var) in &self.state.scalars {
            // An early stage of a log has free names that only its dead `let`s use.
            let is_needless = self.arguments.is_none() && !is_used[var];
            params.push((name, scalar(var, is_needless.then(|| self.ir.zero(self.ir[var].ty, self.ir[var].span)))));
        }
        let Some(arguments) = &self.arguments else {
            params.sort_by_key(|(_, param)| (param.is_out, param.shape.is_none()));
            return params.into_iter().map(|(_, param)| param).collect();
        };
        for &argument in arguments {
            let name = self.source.slice(argument);
            if name != "__user_context" && params.iter().all(|param| param.0 != name) {
                // Nothing uses it, so it has no type. This one takes any number, and needs none.
                let ty = Type::of(Scalar::F64);
                let var = self.ir.declare(spelling(name), ty, VarKind::Param, argument);
                params.push((name, scalar(var, Some(self.ir.zero(ty, argument)))));
            }
        }
        params.sort_by_key(|param| arguments.iter().position(|&argument| self.source.slice(argument) == param.0));
        params.into_iter().map(|(_, param)| param).collect()
    }
}
