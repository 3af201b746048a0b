//! Finds the pipeline's own buffers before it is lowered, with what the dump states of their types, ranks and directions.

use rustc_hash::FxHashSet;

use super::buffers::Buffer;
use super::{Lowered, malformed, unsupported};
use crate::diagnostic::{Source, Span};
use crate::ir::intrinsic::Intrinsic;
use crate::ir::{Scalar, walk::deeper};
use crate::limits;
use crate::syntax::tree::{Annotation, ExprId, ExprKind, Stmt, StmtKind, Tree};

/// A name such as `input.extent.1`, which stands for a field of a buffer's descriptor.
pub struct Field<'a> {
    pub buffer: &'a str,
    pub name: &'a str,
    pub dimension: Option<usize>,
}

impl Field<'_> {
    pub fn named(name: &str) -> Option<Field<'_>> {
        let (rest, last) = name.rsplit_once('.')?;
        if matches!(last, "type" | "dimensions" | "device_dirty") {
            return Some(Field { buffer: rest, name: last, dimension: None });
        }
        let (buffer, name) = rest.rsplit_once('.').filter(|(_, name)| matches!(*name, "min" | "extent" | "stride"))?;
        Some(Field { buffer, name, dimension: Some(last.parse::<u16>().ok()?.into()) })
    }
}

struct Survey<'a, 't> {
    source: &'a Source,
    tree: &'t Tree,
    /// What some `let`, `allocate` or `realize` defines.
    defined: FxHashSet<&'a str>,
    /// The targets of stores such as `f(x, y) = e`. There are some only until storage is flattened.
    provided: FxHashSet<&'a str>,
    found: Vec<Buffer<'a>>,
}

pub struct Surveyed<'a> {
    /// In the order in which the dump first names them. In a paste, whatever is indexed but not defined is one.
    pub buffers: Vec<Buffer<'a>>,
    pub is_unflattened: bool,
}

pub fn survey<'a>(source: &'a Source, tree: &Tree, has_signature: bool) -> Lowered<Surveyed<'a>> {
    let (defined, provided) = Default::default();
    let mut survey = Survey { source, tree, defined, provided, found: vec![] };
    survey.definitions(&tree.statements);
    survey.defined.extend(tree.bindings.iter().map(|binding| source.slice(binding.name)));
    for expr in tree.expressions() {
        let (ExprKind::Call(list) | ExprKind::Index(list)) = expr.kind else { continue };
        let (head, args) = tree.split(list);
        let (name, is_free) = (survey.text(head), !has_signature && !survey.defined.contains(survey.text(head)));
        match expr.kind {
            // With no descriptor to say otherwise, even a buffer that is only read at 0 has a dimension.
            ExprKind::Index(_) if is_free && !survey.has_found(name) => _ = survey.note(name, tree[head].span, 1)?,
            ExprKind::Call(_) if is_free && survey.is_image(name) => {
                _ = survey.note(name, tree[head].span, args.len())?
            }
            ExprKind::Call(_) => survey.runtime_call(name, args, expr.span)?,
            _ => {}
        }
    }
    survey.ranks_by_use()?;
    Ok(Surveyed { buffers: survey.found, is_unflattened: !survey.provided.is_empty() })
}

impl<'a> Survey<'a, '_> {
    fn text(&self, expr: ExprId) -> &'a str {
        self.source.slice(self.tree[expr].span)
    }

    fn definitions(&mut self, statements: &[Stmt]) {
        for stmt in statements {
            let (name, blocks) = match &stmt.kind {
                StmtKind::Let { binding, .. } => (Some(binding.name), vec![]),
                StmtKind::Allocate { name, .. } => (Some(*name), vec![]),
                StmtKind::Block(Some(Annotation::Attr { target, .. }), body) => (Some(*target), vec![body]),
                StmtKind::Block(_, body) | StmtKind::For { body, .. } => (None, vec![body]),
                StmtKind::Func(func) => (None, vec![&func.body]),
                StmtKind::If { arms, otherwise } => (None, arms.iter().map(|arm| &arm.1).chain(otherwise).collect()),
                &StmtKind::Assign { target, .. } if let ExprKind::Call(list) = self.tree[target].kind => {
                    self.provided.insert(self.text(self.tree.split(list).0));
                    continue;
                }
                _ => continue,
            };
            self.defined.extend(name.map(|name| self.source.slice(name)));
            blocks.into_iter().for_each(|block| deeper(|| self.definitions(&block.statements)));
        }
    }

    /// Whether `name(x, y)` reads or writes an element, and is no call.
    fn is_image(&self, name: &str) -> bool {
        let is_function = Intrinsic::named(name).is_some() || super::runtime::is_known(name);
        self.provided.contains(name) || !self.provided.is_empty() && !is_function
    }

    /// Adds a buffer if it is new, and gives it at least this rank.
    fn note(&mut self, name: &'a str, span: Span, rank: usize) -> Lowered<&mut Buffer<'a>> {
        if rank.max(self.found.len()) > limits::LIST_LENGTH {
            let message = format!("the dump has more buffers or dimensions than the limit of {}", limits::LIST_LENGTH);
            return Err(malformed(span, message));
        }
        let position = self.found.iter().position(|buffer| buffer.name == name).unwrap_or_else(|| {
            self.found.push(Buffer::named(name, span));
            self.found.len() - 1
        });
        let buffer = &mut self.found[position];
        buffer.rank = buffer.rank.max(rank);
        Ok(buffer)
    }

    fn has_found(&self, name: &str) -> bool {
        self.found.iter().any(|buffer| buffer.name == name)
    }

    /// Takes what a call of Halide's runtime says about a buffer, by its descriptor or in the message of an error.
    fn runtime_call(&mut self, function: &str, args: &[ExprId], span: Span) -> Lowered<()> {
        let &[first, ref rest @ ..] = args else { return Ok(()) };
        let described = self.text(first).trim_matches('"');
        let name = match (function, described.split_once(" buffer ")) {
            // A message may be any text, so only a name brings in a buffer.
            ("halide_error_bad_type" | "halide_error_bad_dimensions", Some((_, name))) if self.has_found(name) => name,
            _ if !function.starts_with("_halide_buffer_") || self.defined.contains(described) => return Ok(()),
            _ => match (self.tree[first].kind, described.strip_suffix(".buffer")) {
                (ExprKind::Name, Some(name)) => name,
                _ => return Ok(()),
            },
        };
        let number = |expr: &ExprId| {
            let literal = if let ExprKind::Stated(_, literal) = self.tree[*expr].kind { literal } else { *expr };
            self.text(literal).parse::<u32>().ok()
        };
        let (element, rank) = match (function, &rest.iter().map(number).collect::<Vec<_>>()[..]) {
            ("halide_error_bad_type", &[_, Some(code)]) => (Some(element(code & 0xff, code >> 8 & 0xff, span)?), 0),
            ("halide_error_bad_type", &[_, Some(code), _, Some(bits), _, _]) => (Some(element(code, bits, span)?), 0),
            ("_halide_buffer_init", &[_, _, _, _, Some(code), Some(bits), Some(rank), ..]) => {
                (Some(element(code, bits, span)?), rank)
            }
            ("halide_error_bad_dimensions", &[_, Some(rank)]) => (None, rank),
            (_, &[Some(dimension)]) if function.starts_with("_halide_buffer_get_") => {
                (None, dimension.saturating_add(1))
            }
            _ => (None, 0),
        };
        let buffer = self.note(name, self.tree[first].span, rank as usize)?;
        buffer.element = element.or(buffer.element);
        buffer.is_output |= described.starts_with("Output buffer ");
        Ok(())
    }

    /// Where no rank is stated, a buffer has the dimensions that its fields name, and one if it is indexed by more than 0.
    fn ranks_by_use(&mut self) -> Lowered<()> {
        for expr in self.tree.expressions() {
            let (name, rank) = match expr.kind {
                ExprKind::Name => match Field::named(self.source.slice(expr.span)) {
                    Some(Field { buffer, dimension: Some(dimension), .. }) => (buffer, dimension + 1),
                    _ => continue,
                },
                ExprKind::Index(list) => match self.tree.split(list) {
                    (name, &[index]) if self.text(index) != "0" => (self.text(name), 1),
                    _ => continue,
                },
                _ => continue,
            };
            if self.has_found(name) {
                self.note(name, expr.span, rank)?;
            }
        }
        Ok(())
    }
}

/// Halide's type codes are 0 for int, 1 for uint, 2 for float, 3 for a pointer and 4 for bfloat.
fn element(code: u32, bits: u32, span: Span) -> Lowered<Scalar> {
    let kind = ["int", "uint", "float"].get(code as usize);
    match (kind.and_then(|kind| Scalar::named(&format!("{kind}{bits}"))), code) {
        (Some(scalar), _) => Ok(scalar),
        (None, 2 | 4) => Err(unsupported::refusal(unsupported::HALF_FLOATS, span)),
        (None, _) => Err(unsupported::refusal(&format!("a buffer of type code {code} with {bits} bits"), span)),
    }
}
