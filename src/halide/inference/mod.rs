//! Infers the types that a dump does not state: the elements of buffers, and in the oldest dumps the scalar arguments.
//!
//! This is type inference by unification. Every value belongs to a class of values that must have one type, such as
//! the two operands of a `+`, or a buffer and what is stored in it. Literals, casts and prefixes then give a class its
//! type. Lanes play no part: a class has the type of one lane.

mod calls;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::buffers::Buffer;
use crate::diagnostic::{Source, Span};
use crate::ir::intrinsic::Intrinsic;
use crate::ir::{BinaryOp, Scalar, UnaryOp, walk::deeper};
use crate::syntax::token::Literal;
use crate::syntax::tree::{Annotation, ExprId, ExprKind, Stmt, StmtKind, Tree};

pub type Class = usize;

/// How much a piece of evidence is worth, the least first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Weight {
    /// The width is sure, but not the sign.
    Width,
    /// Nothing is written, which where types are printed at all means int32.
    Implied,
    Certain,
}

#[derive(Clone, Copy)]
pub struct Evidence {
    pub scalar: Scalar,
    pub weight: Weight,
    pub span: Span,
}

/// The class of each buffer and free name, and the best evidence for each class.
#[derive(Default)]
pub struct Inferred<'a> {
    pub classes: FxHashMap<&'a str, Class>,
    pub evidence: FxHashMap<Class, Evidence>,
}

struct Inference<'a> {
    source: &'a Source,
    tree: &'a Tree,
    /// Whether names and calls have their types before them, as they have since 2020.
    prints_types: bool,
    sets: UnionFind<Class>,
    evidence: Vec<(Class, Evidence)>,
    /// Buffers and free names.
    open: FxHashMap<&'a str, Class>,
    /// The latest `let` or loop variable of each name.
    bound: FxHashMap<&'a str, Class>,
}

/// `bodies` has the pipeline first, since a closure names the buffers of its caller.
pub fn infer<'a>(source: &'a Source, tree: &'a Tree, bodies: &[&'a [Stmt]], buffers: &[Buffer<'a>]) -> Inferred<'a> {
    let prints_types = ["*)_halide_buffer_", "*))_halide_buffer_"].iter().any(|call| source.text.contains(call));
    let (sets, (evidence, open, bound)) = (UnionFind::new_empty(), Default::default());
    let mut inference = Inference { source, tree, prints_types, sets, evidence, open, bound };
    for buffer in buffers {
        let class = inference.open(buffer.name);
        // A bool is loaded and stored as a byte.
        if let Some(element) = buffer.element.filter(|&element| element != Scalar::Bool) {
            inference.note(class, element, Weight::Certain, buffer.span);
        }
    }
    bodies.iter().for_each(|body| inference.block(body));

    let mut inferred = Inferred::default();
    for (class, evidence) in inference.evidence {
        let best = inferred.evidence.entry(inference.sets.find_mut(class)).or_insert(evidence);
        if evidence.weight > best.weight {
            *best = evidence;
        }
    }
    inferred.classes = inference.open.into_iter().map(|(name, class)| (name, inference.sets.find_mut(class))).collect();
    inferred
}

impl<'a> Inference<'a> {
    fn text(&self, expr: ExprId) -> &'a str {
        self.source.slice(self.tree[expr].span)
    }

    fn open(&mut self, name: &'a str) -> Class {
        *self.open.entry(name).or_insert_with(|| self.sets.new_set())
    }

    fn note(&mut self, class: Class, scalar: Scalar, weight: Weight, span: Span) -> Class {
        self.evidence.push((class, Evidence { scalar, weight, span }));
        class
    }

    /// A new class of this type.
    fn known(&mut self, scalar: Scalar, span: Span) -> Class {
        let class = self.sets.new_set();
        self.note(class, scalar, Weight::Certain, span)
    }

    fn unify(&mut self, classes: &[Class]) -> Class {
        let all = self.sets.new_set();
        classes.iter().for_each(|&class| _ = self.sets.union(all, class));
        all
    }

    fn expect(&mut self, expr: ExprId, scalar: Scalar, weight: Weight) {
        let class = self.class_of(expr, None);
        self.note(class, scalar, weight, self.tree[expr].span);
    }

    fn block(&mut self, statements: &'a [Stmt]) {
        statements.iter().for_each(|stmt| deeper(|| self.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Let { binding, .. } => {
                let class = self.class_of(binding.value, None);
                self.bound.insert(self.source.slice(binding.name), class);
            }
            &StmtKind::Assign { predicate, target, value } => {
                predicate.into_iter().for_each(|predicate| self.expect(predicate, Scalar::Bool, Weight::Certain));
                let sides = [self.class_of(target, None), self.class_of(value, None)];
                self.unify(&sides);
            }
            StmtKind::Allocate { name, element, .. } => {
                let stored = if element.ty.is_bool() { Scalar::U8 } else { element.ty.scalar };
                let class = self.known(stored, element.span);
                self.open.insert(self.source.slice(*name), class);
            }
            StmtKind::For { var, body, .. } => {
                let class = self.known(Scalar::I32, *var);
                self.bound.insert(self.source.slice(*var), class);
                self.block(&body.statements);
            }
            StmtKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expect(*condition, Scalar::Bool, Weight::Certain);
                    self.block(&body.statements);
                }
                otherwise.iter().for_each(|body| self.block(&body.statements));
            }
            StmtKind::Block(annotation, body) => {
                if let Some(Annotation::Attr { target: realized, .. }) = annotation {
                    self.open(self.source.slice(*realized));
                }
                self.block(&body.statements);
            }
            StmtKind::Expr(expr) => _ = self.class_of(*expr, None),
            _ => {}
        }
    }

    /// `stated` is the type in brackets before the expression.
    fn class_of(&mut self, expr: ExprId, stated: Option<Scalar>) -> Class {
        let span = self.tree[expr].span;
        deeper(|| match self.tree[expr].kind {
            ExprKind::Stated(ty, inner) => {
                let class = self.class_of(inner, Some(ty.scalar));
                self.note(class, ty.scalar, Weight::Certain, span)
            }
            ExprKind::Literal(literal) => self.known(stated.unwrap_or(literal_type(literal)), span),
            ExprKind::Name if let Some(&class) = self.bound.get(self.text(expr)) => class,
            ExprKind::Name => {
                let class = self.open(self.text(expr));
                self.implied(class, stated, span)
            }
            ExprKind::Let(binding, body) => {
                let binding = self.tree.bindings[binding as usize];
                let class = self.class_of(binding.value, None);
                self.bound.insert(self.source.slice(binding.name), class);
                self.class_of(body, None)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                self.expect(operand, Scalar::Bool, Weight::Certain);
                self.known(Scalar::Bool, span)
            }
            ExprKind::Parens(inner) | ExprKind::Negative(inner) | ExprKind::Unary(_, inner) => {
                self.class_of(inner, stated)
            }
            ExprKind::Predicated(load, _) => self.class_of(load, stated),
            ExprKind::Binary(op, a, b) => {
                let operands = [self.class_of(a, None), self.class_of(b, None)];
                let class = self.unify(&operands);
                match op {
                    BinaryOp::And | BinaryOp::Or => self.note(class, Scalar::Bool, Weight::Certain, span),
                    _ if op.is_comparison() => self.known(Scalar::Bool, span),
                    _ => class,
                }
            }
            ExprKind::Convert(ty, operand) => {
                self.class_of(operand, None);
                self.known(ty.scalar, span)
            }
            ExprKind::Reinterpret(ty, operand) => {
                self.expect(operand, integer_type(ty.scalar.bits(), false), Weight::Width);
                self.known(ty.scalar, span)
            }
            ExprKind::Index(list) | ExprKind::Call(list) => {
                let (head, args) = self.tree.split(list);
                let name = self.text(head);
                let is_buffer = self.open.contains_key(name) && Intrinsic::named(name).is_none();
                if matches!(self.tree[expr].kind, ExprKind::Call(_)) && !is_buffer {
                    return self.call(name, args, stated, span);
                }
                args.iter().for_each(|&index| self.expect(index, Scalar::I32, Weight::Implied));
                self.open(name)
            }
            ExprKind::New(..) | ExprKind::Phi(_) => self.sets.new_set(),
        })
    }

    fn implied(&mut self, class: Class, stated: Option<Scalar>, span: Span) -> Class {
        if stated.is_none() && self.prints_types { self.note(class, Scalar::I32, Weight::Implied, span) } else { class }
    }
}

pub fn literal_type(literal: Literal) -> Scalar {
    match literal {
        Literal::Float32 => Scalar::F32,
        Literal::Float => Scalar::F64,
        Literal::True | Literal::False => Scalar::Bool,
        _ => Scalar::I32,
    }
}

fn integer_type(bits: u32, is_signed: bool) -> Scalar {
    let fits = |scalar: &Scalar| scalar.is_integer() && scalar.bits() == bits && scalar.is_signed() == is_signed;
    Scalar::ALL.into_iter().find(fits).unwrap_or(Scalar::U8)
}
