//! Functions in block form.
//!
//! The order of the blocks in the text means nothing, so they are [laid out](layout) first, and then checked in reverse
//! postorder, where a declaration comes before every use that it dominates. The operands of phis come last.

mod append;
mod layout;
mod phi;

use rustc_hash::FxHashMap;

pub use self::layout::Layout;
use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::graph::{BlockId, FlowGraph};
use crate::ir::blocks::definite;
use crate::ir::*;
use crate::syntax::tree::{self, ExprKind, StmtKind as Written};

/// The most labels of a path that an error shows.
const PATH_SHOWN: usize = 12;

/// Where the text gives a name its value: at its declaration or, if it has none, at each assignment.
pub struct Definitions {
    is_declared: bool,
    places: Vec<(BlockId, Span)>,
}

/// What the checker knows of the function in block form that it is in.
#[derive(Default)]
pub struct BlockScope<'a> {
    /// False in structured code.
    pub is_open: bool,
    definitions: FxHashMap<&'a str, Definitions>,
    /// The uses of those names that were met before any definition, and have yet to be reported.
    early_uses: Vec<Span>,
}

impl BlockScope<'_> {
    /// Takes note of a use of a name that is not in scope yet. Says whether the function defines it somewhere.
    pub fn is_defined_later(&mut self, name: &str, span: Span) -> bool {
        let is_defined = self.definitions.contains_key(name);
        self.early_uses.extend(is_defined.then_some(span));
        is_defined
    }
}

fn has_parsed(stmt: &&tree::Stmt) -> bool {
    !matches!(stmt.kind, Written::Broken(_))
}

pub fn starts_with_label<'a>(mut statements: impl Iterator<Item = &'a tree::Stmt>) -> bool {
    statements.find(has_parsed).is_some_and(|first| matches!(first.kind, Written::Label))
}

impl<'a> Checker<'a> {
    /// Reports a label among statements that do not start with one. As structured code those would also have an error
    /// for each jump and each undeclared name, so they are to be checked quietly.
    pub(super) fn lacks_first_label(&mut self, mut statements: impl Iterator<Item = &'a tree::Stmt>) -> bool {
        let is_label = |stmt: &&tree::Stmt| matches!(stmt.kind, Written::Label);
        let Some(first) = statements.find(has_parsed).filter(|first| !is_label(first)) else { return false };
        let Some(label) = statements.find(is_label) else { return false };
        let error = Diagnostic::error(Code::MixedForms, "structured code and block form do not mix in one function")
            .label(label.span, "a label belongs to block form")
            .label(self.first_line(first.span), "but the function starts here, without one")
            .help("a function is in block form if its body starts with a label, such as `entry:`");
        self.fail::<()>(error);
        true
    }

    /// The body of a function that starts with a label.
    pub(super) fn basic_blocks(&mut self, block: &'a tree::Block) -> Blocks {
        let mut layout = Layout::default();
        self.notes.after_brace(Brace::Opening, layout.pending_notes());
        for stmt in &block.statements {
            self.lay_out(&mut layout, stmt);
        }
        self.notes.before(block.span.end, layout.pending_notes());
        self.notes.after_brace(Brace::Closing, layout.pending_notes());
        self.check_layout(layout)
    }

    pub(super) fn check_layout(&mut self, mut layout: Layout<'a>) -> Blocks {
        let errors_before = self.errors.len();
        self.block_scope.is_open = true;
        self.connect(&mut layout);
        self.find_definitions(&layout);
        // With a jump that leads nowhere, or a form that is not known, the graph is not the one that was meant.
        self.quietly_if(self.errors.len() > errors_before, |checker| checker.check_graph(&mut layout, errors_before));
        self.block_scope = BlockScope::default();
        layout.blocks
    }

    fn check_graph(&mut self, layout: &mut Layout<'a>, errors_before: usize) {
        let graph = layout.blocks.graph();
        let unreached = layout.blocks.ids().filter(|&id| !graph.reaches(id));
        for id in layout.blocks.among(graph.reverse_postorder()).chain(unreached) {
            self.check_block(layout, &graph, id);
        }
        for id in layout.blocks.ids() {
            self.check_phi_operands(layout, &graph, id);
        }
        if self.errors.len() == errors_before {
            for early in definite::early_uses(&self.ir, &layout.blocks, &graph) {
                let name = self.ir[early.var].name.clone();
                self.report_early_use(&layout.blocks, &graph, &name, early.span, early.block);
            }
        }
    }

    fn find_definitions(&mut self, layout: &Layout<'a>) {
        let statements = || layout.written.iter().zip(0..).flat_map(|(all, id)| all.iter().map(move |it| (id, it.1)));
        for (id, stmt) in statements() {
            match stmt.kind {
                Written::Let { binding: tree::Binding { name, .. }, .. } | Written::Allocate { name, .. } => {
                    self.note_declaration(id, name);
                }
                Written::For { .. } | Written::While { .. } | Written::If { .. } | Written::Block(..) => {
                    self.mixed_forms::<()>(stmt.span, Form::Structured);
                }
                Written::Break | Written::Continue => _ = self.mixed_forms::<()>(stmt.span, Form::Structured),
                _ => {}
            }
        }
        for (id, stmt) in statements() {
            if let Some((name, _)) = self.as_assignment_to_unbound(stmt) {
                let undeclared = Definitions { is_declared: false, places: vec![] };
                let definitions = self.block_scope.definitions.entry(self.text(name)).or_insert(undeclared);
                if !definitions.is_declared {
                    definitions.places.push((id, name));
                }
            }
        }
    }

    fn note_declaration(&mut self, block: BlockId, name: Span) {
        let text = self.text(name);
        let parameter = self.scope.get(text).flatten().map(|var| self.ir[var].span);
        let Some(first) = parameter.or(self.block_scope.definitions.get(text).map(|it| it.places[0].1)) else {
            self.block_scope.definitions.insert(text, Definitions { is_declared: true, places: vec![(block, name)] });
            return;
        };
        self.declared_twice::<()>(name, first);
    }

    fn declared_twice<T>(&mut self, name: Span, first: Span) -> Option<T> {
        let text = words::excerpt(self.text(name));
        let error = Diagnostic::error(Code::DefinedTwice, format!("`{text}` is declared twice"))
            .label(name, "declared again here")
            .label(first, "first declared here")
            .help("in block form a name is declared once: choose another, or leave out `let` and `var` and assign it");
        self.fail(error)
    }

    /// The name and the value of an assignment to a name that is not in scope.
    fn as_assignment_to_unbound(&self, stmt: &tree::Stmt) -> Option<(Span, tree::ExprId)> {
        let Written::Assign { predicate: None, target, value } = stmt.kind else { return None };
        let tree::Expr { kind: ExprKind::Name, span } = self.tree[target] else { return None };
        self.scope.get(self.text(span)).is_none().then_some((span, value))
    }

    fn check_block(&mut self, layout: &mut Layout<'a>, graph: &FlowGraph, id: BlockId) {
        let mut first_other = None;
        for index in 0..layout.written[id].len() {
            let (position, written) = layout.written[id][index];
            let stmt = &mut layout.blocks[id].body[position];
            let kind = match (&written.kind, &stmt.kind) {
                _ if self.is_phi(written) => self.declare_phi(written, first_other),
                (Written::Goto(_), _) => continue,
                (&Written::Branch { condition, .. }, &StmtKind::Branch { then, otherwise, .. }) => {
                    self.boolean(condition).map(|condition| StmtKind::Branch { condition, then, otherwise })
                }
                (&Written::Release(buffer), _) => self.release(buffer),
                _ => self.simple_statement(written),
            };
            first_other = first_other.or((!self.is_phi(written)).then_some(written.span));
            if let Some(kind) = kind {
                stmt.kind = kind;
            }
        }
        self.report_early_uses(&layout.blocks, graph, id);

        let (ty, declared) = self.returns;
        if id + 1 == layout.blocks.list.len() && layout.written_ending(id).is_none() && ty != Type::UNIT {
            let block = &mut layout.blocks[id];
            block.ending_mut().kind = StmtKind::Return(Some(self.ir.zero(ty, block.span)));
            if graph.reaches(id) {
                let error = Diagnostic::error(Code::MissingReturn, "the last block ends without a `return`")
                    .label(block.span, "a path goes through here with no value")
                    .label(declared, format!("the function must return {ty}"));
                self.fail::<()>(error);
            }
        }
    }

    /// A statement that both forms have. The first assignment to a name that has no declaration gives it its type.
    fn simple_statement(&mut self, stmt: &tree::Stmt) -> Option<StmtKind> {
        let is_undeclared =
            |name: Span| self.block_scope.definitions.get(self.text(name)).is_some_and(|it| !it.is_declared);
        match self.as_assignment_to_unbound(stmt) {
            Some((name, value)) if is_undeclared(name) => self.first_assignment(name, value),
            _ => self.stmt_kind(&stmt.kind, stmt.span),
        }
    }

    fn first_assignment(&mut self, name: Span, value: tree::ExprId) -> Option<StmtKind> {
        let (var, value) = self.binding(&tree::Binding { name, ty: None, value }, VarKind::Mutable)?;
        Some(StmtKind::Assign { var, value })
    }

    fn release(&mut self, buffer: tree::ExprId) -> Option<StmtKind> {
        let var = self.buffer(buffer, "released")?;
        let is_local = self.block_scope.definitions.contains_key(&*self.ir[var].name);
        if is_local && matches!(self.ir[var].kind, VarKind::Buffer { .. }) {
            return Some(StmtKind::Release(var));
        }
        let error = Diagnostic::error(Code::NotABuffer, "only the buffer of an `allocate` can be released");
        self.fail(error.label(self.tree[buffer].span, "no `allocate` declares this").help("`free` takes a reference"))
    }

    fn report_early_uses(&mut self, blocks: &Blocks, graph: &FlowGraph, block: BlockId) {
        for span in std::mem::take(&mut self.block_scope.early_uses) {
            self.report_early_use(blocks, graph, self.text(span), span, block);
        }
    }

    /// Shows a path from the entry to the use, on which the name gets no value.
    fn report_early_use(&mut self, blocks: &Blocks, graph: &FlowGraph, name: &str, span: Span, block: BlockId) {
        // Once is enough for each name, but its other uses must still be known as uses of it.
        let Some(definitions) = self.block_scope.definitions.get_mut(name) else { return };
        let (is_declared, places) = (definitions.is_declared, std::mem::take(&mut definitions.places));
        if places.is_empty() || self.has_said_enough() {
            return;
        }
        let name = words::excerpt(name);
        let (message, label, missed) = match is_declared {
            true => (format!("the declaration of `{name}` does not dominate this use"), "declared here", "it"),
            false => (format!("`{name}` may be used before it is assigned"), "assigned here", "every assignment"),
        };
        let error = Diagnostic::error(Code::UsedTooEarly, message).label(span, "used here").label(places[0].1, label);
        let is_defining = |id: BlockId| places.binary_search_by_key(&id, |place| place.0).is_ok();
        let error = match graph.path_avoiding(block, is_defining) {
            Some(path) => {
                let help = match is_declared {
                    true => "declare it in a block that every path passes, or join two values with a `phi`",
                    false => "assign it on that path too, as in the first block",
                };
                error
                    .note(format!("this path gets to the use and misses {missed}: {}", in_words(blocks, &path)))
                    .help(help)
            }
            None => error.note("nothing reaches this block, so it sees only reached blocks and those above it"),
        };
        self.fail::<()>(error);
    }

    /// The error for a statement that belongs to the other form than its function's.
    pub(super) fn mixed_forms<T>(&mut self, span: Span, own: Form) -> Option<T> {
        let (label, help) = match own {
            Form::Structured => (
                "this is structured code, in a function that starts with a label",
                "write it with `if (...) goto` and labels, or move it to a function of its own",
            ),
            Form::Blocks => (
                "this belongs to block form, but its function is structured",
                "a function is in block form if its body starts with a label, such as `entry:`",
            ),
        };
        let error = Diagnostic::error(Code::MixedForms, "structured code and block form do not mix in one function");
        self.fail(error.label(self.first_line(span), label).help(help))
    }

    fn first_line(&self, span: Span) -> Span {
        let line = self.text(span).lines().next().unwrap_or_default().trim_end();
        Span::new(span.start, span.start + line.len() as u32)
    }
}

/// `entry -> right -> join`, without the middle of a long path.
fn in_words(blocks: &Blocks, path: &[BlockId]) -> String {
    let mut labels: Vec<&str> = blocks.among(path).map(|id| &*blocks[id].label).collect();
    if labels.len() > PATH_SHOWN {
        labels.splice(PATH_SHOWN / 2..labels.len() - PATH_SHOWN / 2, ["..."]);
    }
    labels.join(" -> ")
}
