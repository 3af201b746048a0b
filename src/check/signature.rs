//! Functions' names and parameters.

use rustc_hash::FxHashMap;

use super::{Checker, Signature, call, param_var};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{self, Extent, FuncId, Function, Op, Param, Program, Traits, Type, VarKind};
use crate::limits;
use crate::syntax::remains::Opening;
use crate::syntax::tree::{self, ExprKind, StmtKind};

impl Checker<'_> {
    /// Enters every function before any body is checked. Returns the function that each top-level item belongs to.
    pub(super) fn declare_functions(&mut self, program: &mut Program) -> Vec<Option<FuncId>> {
        let mut defined: FxHashMap<&str, Span> = FxHashMap::default();
        let mut first_bare = None;
        let mut placed = Vec::new();
        for stmt in &self.tree.statements {
            let StmtKind::Func(func) = &stmt.kind else {
                match &stmt.kind {
                    StmtKind::Broken(remains) if remains.opening == Opening::Function => {
                        placed.push(None);
                        continue;
                    }
                    StmtKind::Broken(_) => {}
                    _ => _ = first_bare.get_or_insert(stmt.span),
                }
                let main = self.function_ids.get("main").copied();
                placed.push(Some(main.unwrap_or_else(|| self.add_bare_main(program))));
                continue;
            };
            let name = self.text(func.name);
            placed.push(match defined.insert(name, func.name) {
                Some(first) => self.defined_twice(func.name, first),
                None if call::is_reserved(name) => self.fail(
                    Diagnostic::error(Code::DefinedTwice, format!("`{name}` is built in"))
                        .label(func.name, "choose another name"),
                ),
                None => Some(self.add_function(func, program)),
            });
        }
        if let (Some(bare), Some(&main)) = (first_bare, defined.get("main")) {
            self.errors.push(
                Diagnostic::error(Code::DefinedTwice, "there are two `main`s")
                    .label(bare, "statements outside a function are the body of `main`")
                    .label(main, "but `main` is defined here")
                    .help("move the statements into a function"),
            );
        }
        if program.functions.is_empty() {
            self.add_bare_main(program);
        }
        placed
    }

    fn add_bare_main(&mut self, program: &mut Program) -> FuncId {
        let main = Function { is_bare: true, ..Function::new("main".into(), Span::NONE) };
        self.enter(Signature::of(&main), main, program)
    }

    fn add_function(&mut self, func: &tree::Func, program: &mut Program) -> FuncId {
        let returns = func.returns.and_then(|returns| self.valid_type(returns.ty, returns.span)).unwrap_or(Type::UNIT);
        let describe = |param: &tree::Param| {
            let (ty, kind) = param_var(param);
            (ir::Var { name: self.text(param.name).into(), ty, kind, span: param.name }, param.default.is_some())
        };
        let signature = Signature { name: func.name, params: func.params.iter().map(describe).collect(), returns };
        let function = Function { returns, ..Function::new(self.text(func.name).into(), func.name) };
        if let Some(&old) = self.function_ids.get(&function.name) {
            self.check_replacement(old, &signature, program);
        }
        self.enter(signature, function, program)
    }

    fn enter(&mut self, signature: Signature, function: Function, program: &mut Program) -> FuncId {
        let id = *self.function_ids.entry(function.name.clone()).or_insert(FuncId(program.functions.len() as u32));
        if id.index() == program.functions.len() {
            self.signatures.push(signature);
            program.functions.push(function);
        } else {
            self.signatures[id.index()] = signature;
            program.functions[id.index()] = function;
        }
        id
    }

    /// In the REPL a function can be replaced, but not by one that its remaining callers do not fit.
    fn check_replacement(&mut self, old: FuncId, new: &Signature, program: &Program) {
        let shape =
            |signature: &Signature| -> Vec<_> { signature.params.iter().map(|(var, _)| (var.ty, var.kind)).collect() };
        let previous = &self.signatures[old.index()];
        if shape(previous) == shape(new) && previous.returns == new.returns {
            return;
        }
        let is_replaced = |caller: &Function| {
            self.tree
                .statements
                .iter()
                .any(|stmt| matches!(&stmt.kind, StmtKind::Func(func) if *self.text(func.name) == *caller.name))
        };
        let mut call = None;
        for caller in program.functions.iter().filter(|caller| !is_replaced(caller)) {
            ir::walk::for_each_operand(&caller.body, |operand| {
                caller.ir.for_each_with(Traits::CALLS, operand, |expr| {
                    call = call.or((caller.ir[expr].op == Op::Call(old)).then_some(caller.ir[expr].span));
                });
            });
        }
        self.errors.extend(call.map(|call| {
            Diagnostic::error(
                Code::BadSignature,
                format!("the new `{}` does not fit a call of the old one", program[old].name),
            )
            .label(new.name, "its parameters or result differ")
            .label(call, "called here")
            .help("use another name, or change both with `:edit`")
        }));
    }

    pub(super) fn defined_twice<T>(&mut self, second: Span, first: Span) -> Option<T> {
        let message = format!("`{}` is defined twice", self.text(second));
        self.fail(Diagnostic::error(Code::DefinedTwice, message).label(second, "again here").label(first, "first here"))
    }

    pub(super) fn within_list_limit(&mut self, length: usize, span: Span) -> Option<()> {
        if length <= limits::LIST_LENGTH {
            return Some(());
        }
        let message = format!("this list is longer than the limit of {}", limits::LIST_LENGTH);
        self.fail(Diagnostic::error(Code::Limit, message).label(span, format!("it has {length} items")))
    }

    /// Names are bound before any extent is checked, so an extent may use any parameter or size name.
    pub(super) fn params(&mut self, params: &[tree::Param]) -> Vec<Param> {
        let defaults: Vec<_> = params.iter().map(|param| self.default(param)).collect();
        let vars: Vec<_> = params.iter().map(|param| self.param_var(param, params.len())).collect();
        let size_names = |checker: &mut Self, param: &tree::Param| -> Vec<Option<ir::VarId>> {
            param.shape.iter().flatten().map(|&extent| checker.size_name(extent)).collect()
        };
        let sizes: Vec<_> = params.iter().map(|param| size_names(self, param)).collect();
        let mut checked = Vec::new();
        for (((param, var), default), sizes) in params.iter().zip(vars).zip(defaults).zip(sizes) {
            let extent = |(&extent, size): (&tree::ExprId, Option<ir::VarId>)| match size {
                Some(var) => Some(Extent::Binds(var)),
                None => self.simple(extent, Type::INT32, Span::NONE, "an extent").map(Extent::Equals),
            };
            let shape = param.shape.as_ref().map(|shape| shape.iter().zip(sizes).filter_map(extent).collect());
            checked.extend(var.map(|var| Param { var, default, shape, is_out: param.is_out }));
        }
        checked
    }

    fn param_var(&mut self, param: &tree::Param, count: usize) -> Option<ir::VarId> {
        let (ty, kind) = param_var(param);
        if let Some(Some(first)) = self.scope.get(self.text(param.name)) {
            return self.defined_twice(param.name, self.ir[first].span);
        }
        if param.is_out && param.shape.is_none() {
            let error = Diagnostic::error(Code::BadSignature, "only a buffer can be `out`")
                .label(param.ty.span, "this has no extents");
            self.errors.push(error.help("to hand back one value, return it"));
        }
        self.within_list_limit(count.max(param.shape.as_ref().map_or(0, Vec::len)), param.name);
        let ty = self.valid_type(ty, param.ty.span);
        self.declare(param.name, ty, kind)
    }

    fn size_name(&mut self, extent: tree::ExprId) -> Option<ir::VarId> {
        let tree::Expr { kind, span } = self.tree[self.tree.without_parens(extent)];
        let is_new = matches!(kind, ExprKind::Name) && self.scope.get(self.text(span)).is_none();
        if is_new { self.declare(span, Some(Type::INT32), VarKind::Param) } else { None }
    }

    fn default(&mut self, param: &tree::Param) -> Option<ir::ExprId> {
        let default = param.default?;
        if param.shape.is_some() {
            let error = Diagnostic::error(Code::BadSignature, "a buffer cannot have a default");
            return self.fail(error.label(self.tree[default].span, "remove this"));
        }
        self.simple(default, param.ty.ty, param.ty.span, "the default")
    }

    /// An expression in a signature, which is evaluated before the function has any memory.
    fn simple(&mut self, expr: tree::ExprId, ty: Type, because: Span, what: &str) -> Option<ir::ExprId> {
        let checked = self.expect(expr, ty, because, what)?;
        let node = self.ir[checked];
        if node.effects.is_empty() && !node.traits.intersects(Traits::CALLS | Traits::BINDERS) {
            return Some(checked);
        }
        let message = format!("{what} cannot load, allocate, call a function or use `let`");
        self.fail(Diagnostic::error(Code::BadSignature, message).label(node.span, "use only arithmetic here"))
    }
}
