//! Buffers, their loads and stores, and the signature that they make.

use super::{Lowered, Lowering, Value, malformed, spelling, unsupported};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::*;
use crate::syntax::tree::{self, ExprKind};

pub struct Buffer<'a> {
    pub name: &'a str,
    span: Span,
    pub element: Option<Scalar>,
    pub rank: usize,
    pub is_output: bool,
    /// It is declared at its first access, which may be what shows its type.
    var: Option<VarId>,
    extents: Vec<VarId>,
}

impl<'a> Buffer<'a> {
    pub fn named(name: &'a str, span: Span) -> Buffer<'a> {
        Buffer { name, span, element: None, rank: 0, is_output: false, var: None, extents: vec![] }
    }
}

/// The pipeline's own buffers come first, and then each that it allocates.
pub struct Buffers<'a> {
    all: Vec<Buffer<'a>>,
    parameters: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(all: Vec<Buffer<'a>>) -> Buffers<'a> {
        Buffers { parameters: all.len(), all }
    }

    /// The parameter that `NAME.buffer` describes.
    pub fn described_by(&self, descriptor: &str) -> Option<usize> {
        self.all[..self.parameters].iter().position(|buffer| descriptor.strip_suffix(".buffer") == Some(buffer.name))
    }

    /// The type of a reference to a buffer, and its rank, if anything has shown its elements yet.
    pub fn shape(&self, ir: &Arena, buffer: usize) -> Option<(Type, VarKind)> {
        match self.all[buffer] {
            Buffer { var: Some(var), .. } => Some((ir[var].ty, ir[var].kind)),
            Buffer { element, rank, .. } => {
                Some((Type::of(element?).reference(), VarKind::Buffer { rank: rank as u16 }))
            }
        }
    }

    pub fn allocated(&mut self, var: VarId) -> Value<'a> {
        self.all.push(Buffer { var: Some(var), ..Buffer::named("", Span::NONE) });
        Value::Pointer(self.all.len() - 1)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn extents(&mut self, buffer: usize) -> &[VarId] {
        let Buffer { name, span, rank, extents, .. } = &mut self.buffers.all[buffer];
        for dimension in extents.len()..*rank {
            extents.push(self.ir.declare(format!("{name}.extent.{dimension}"), Type::INT32, VarKind::Param, *span));
        }
        extents
    }

    /// `seen` is the type of a value that is being stored, or the stated type of a load.
    pub(super) fn buffer_var(&mut self, buffer: usize, seen: Option<Scalar>, at: Span) -> Lowered<VarId> {
        let Buffer { name, span, element, rank, var, .. } = &mut self.buffers.all[buffer];
        if let Some(var) = var {
            return Ok(*var);
        }
        let Some(element) = element.or_else(|| (self.hints.element)(name)).or(seen) else {
            return Err(Diagnostic::error(
                Code::BadDump,
                format!("the dump does not give the element type of `{name}`"),
            )
            .label(at, "it is needed here")
            .help(format!("pass `--type {name}=uint8` or another type, or a file with `--in {name}=FILE`")));
        };
        let kind = VarKind::Buffer { rank: *rank as u16 };
        Ok(*var.insert(self.ir.declare(spelling(name), Type::of(element).reference(), kind, *span)))
    }

    /// The buffer and the index of `name[index]`.
    fn element_of(&mut self, access: tree::ExprId) -> Lowered<(usize, ExprId)> {
        let span = self.tree[access].span;
        if let ExprKind::Index(list) = self.tree[access].kind
            && let (name, &[index]) = self.tree.split(list)
            && let Some(&Value::Pointer(buffer)) = self.state.scope.get(self.text(name)).and_then(|all| all.last())
        {
            return Ok((buffer, self.number(index)?));
        }
        Err(malformed(span, "this is not an element of a buffer that the dump defines"))
    }

    pub(super) fn load(&mut self, load: tree::ExprId, stated: Option<Type>) -> Lowered<ExprId> {
        let (access, predicate) = match self.tree[load].kind {
            ExprKind::Predicated(access, predicate) => (access, Some(predicate)),
            _ => (load, None),
        };
        let span = self.tree[load].span;
        let (buffer, index) = self.element_of(access)?;
        let buffer = self.buffer_var(buffer, stated.map(|ty| ty.scalar), span)?;
        let predicate = predicate.map(|predicate| self.number(predicate)).transpose()?;
        let value = self.ir.load(buffer, &[index], predicate, span);
        // Halide keeps a bool as a byte.
        let ty = self.ir[value].ty;
        self.retyped(value, stated.map_or(if ty.is_bool() { Scalar::U8 } else { ty.scalar }, |ty| ty.scalar))
    }

    pub(super) fn store(
        &mut self,
        predicate: Option<tree::ExprId>,
        access: tree::ExprId,
        value: tree::ExprId,
    ) -> Lowered<StmtKind> {
        let target = self.tree[access].span;
        let predicate = predicate.map(|predicate| self.number(predicate)).transpose()?;
        let (buffer, index) = self.element_of(access)?;
        let value = self.number(value)?;
        self.buffers.all[buffer].is_output = true;
        let buffer = self.buffer_var(buffer, Some(self.ir[value].ty.scalar), target)?;
        let is_spread =
            matches!(self.ir.view(index), (Op::Ramp, &[_, by]) if self.ir.as_const(by).is_some_and(|by| by != 0));
        if self.state.in_atomic && self.ir[index].ty.is_vector() && !is_spread {
            return Err(unsupported::refusal("an atomic vector update whose lanes may collide", target));
        }
        let value = self.retyped(value, self.ir[buffer].ty.scalar)?;
        Ok(StmtKind::Store(Store { predicate, buffer, indices: [index][..].into(), value, target }))
    }

    /// The same bytes as another type.
    fn retyped(&mut self, value: ExprId, scalar: Scalar) -> Lowered<ExprId> {
        let Expr { ty, span, .. } = self.ir[value];
        match Type::of(scalar).with_lanes(ty.lanes) {
            to if to == ty => Ok(value),
            to if to.scalar.bytes() != ty.scalar.bytes() => {
                Err(unsupported::refusal(&format!("one buffer for both {} and {scalar}", ty.scalar), span))
            }
            to if to.is_bool() || ty.is_bool() => self.convert(to, value, span),
            to => Ok(self.ir.add(Op::Reinterpret, &[value], to, span)),
        }
    }

    /// A name that nothing binds is a scalar argument.
    pub(super) fn argument(&mut self, name: Span, ty: Type) -> Lowered<VarId> {
        let text = self.source.slice(name);
        if let Some(&(_, var)) = self.state.scalars.iter().find(|scalar| scalar.0 == text) {
            return Ok(var);
        }
        let is_declared = |all: &Vec<Span>| all.iter().any(|&argument| self.source.slice(argument) == text);
        if !self.arguments.as_ref().is_none_or(is_declared) || self.state.scalars.len() >= crate::limits::LIST_LENGTH {
            return Err(malformed(name, format!("`{text}` is not defined, and is not an argument")));
        }
        let var = self.ir.declare(spelling(text), ty, VarKind::Param, name);
        self.state.scalars.push((text, var));
        Ok(var)
    }

    /// In the dump's own order if it has one, and otherwise inputs, scalars and outputs.
    pub(super) fn signature(&mut self) -> Lowered<Vec<Param>> {
        let mut params = Vec::new();
        for buffer in 0..self.buffers.parameters {
            let var = self.buffer_var(buffer, None, self.buffers.all[buffer].span)?;
            let shape = Some(self.extents(buffer).iter().copied().map(Extent::Binds).collect());
            let Buffer { name, is_output, .. } = self.buffers.all[buffer];
            params.push((name, Param { var, default: None, shape, is_out: is_output }));
        }
        let scalar = |var, default| Param { var, default, shape: None, is_out: false };
        params.extend(self.state.scalars.iter().map(|&(name, var)| (name, scalar(var, None))));
        let Some(arguments) = &self.arguments else {
            params.sort_by_key(|(_, param)| (param.is_out, param.shape.is_none()));
            return Ok(params.into_iter().map(|(_, param)| param).collect());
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
        Ok(params.into_iter().map(|(_, param)| param).collect())
    }
}
