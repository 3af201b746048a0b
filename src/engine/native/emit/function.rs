//! Functions, calls, and the start of a run.

use super::spelling::{self, call, from_word, identifier};
use super::survey::Home;
use super::vectors::vector;
use super::{Body, Emitter, Shown};
use crate::ir::{self, *};

/// Stack for a frame, apart from its values.
const FRAME_BYTES: usize = 64;

impl Emitter<'_> {
    fn function_name(&self, id: FuncId) -> String {
        format!("{}_fn{}", identifier(&self.program[id].name), id.index())
    }

    /// A C function whose statements `write` gives.
    pub(super) fn definition(&mut self, signature: &str, write: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.body);
        write(self);
        let Body { text, .. } = std::mem::replace(&mut self.body, outer);
        self.unit.stack_bytes += FRAME_BYTES;
        format!("\n{signature} {{\n{text}}}\n")
    }

    /// The start of a C function that takes these variables.
    pub(super) fn signature(&mut self, linkage: &str, name: &str, returns: Type, parts: &[(String, String)]) -> String {
        let list: String = parts.iter().map(|(ty, name)| format!(", {ty} {name}")).collect();
        format!("{linkage} {} {name}(struct run *run, u32 depth{list})", self.helpers.ty(returns))
    }

    fn enter(&mut self, id: FuncId) {
        (self.id, self.ir) = (id, &self.program[id].ir);
        self.strides.clear();
        self.masks.clear();
    }

    pub(super) fn function(&mut self, id: FuncId) {
        self.enter(id);
        let (function, homes) = (&self.program[id], &self.facts().homes);
        let parts = Vec::from_iter(function.params.iter().flat_map(|param| self.parts(param.var, homes[param.var])));
        self.unit.stack_bytes += function.inputs().map(|var| spelling::bytes(self.ir[var].ty)).sum::<usize>();
        let signature = self.signature("LOCAL", &self.function_name(id), function.returns, &parts);
        self.prototypes += &format!("{signature};\n");
        let definition = self.definition(&signature, |this| {
            let extents = function.params.iter().flat_map(|param| {
                param.extents().iter().enumerate().map(|(dimension, &extent)| (param.var, dimension, extent))
            });
            for (buffer, dimension, extent) in extents.clone() {
                if let Extent::Binds(size) = extent {
                    this.line(format!("const i32 {} = {};", this.name(size), this.extent(buffer, dimension)));
                }
            }
            for (buffer, dimension, extent) in extents {
                if let Extent::Equals(wanted) = extent {
                    this.order(&[wanted]);
                    let wanted = this.expr(wanted);
                    this.line(format!("require(run, {} == {wanted});", this.extent(buffer, dimension)));
                }
            }
            match &function.body {
                ir::Body::Structured(block) => this.block(block),
                ir::Body::Blocks(blocks) => this.basic_blocks(blocks, function.returns),
            }
        });
        self.functions += &definition;
    }

    pub(super) fn call(&mut self, expr: ExprId) -> String {
        let (Op::Call(callee), args) = self.ir.view(expr) else { unreachable!("only a call is called") };
        let mut texts = vec!["run".into(), "descend(run, depth)".into()];
        for (param, &arg) in self.program[callee].params.iter().zip(args) {
            match self.ir.as_var(arg).filter(|_| param.shape.is_some()) {
                // A callee that pins its buffer is only ever given one that is pinned.
                Some(buffer) => {
                    let home = self.survey.functions[callee.index()].homes[param.var];
                    texts.extend(self.parts(buffer, home).into_iter().map(|part| part.1));
                }
                None => texts.push(self.expr(arg)),
            }
        }
        call(&self.function_name(callee), &texts)
    }

    /// The definition of `start`, which unpacks the arguments, calls the entry and prints its result.
    pub(super) fn start(&mut self, entry: FuncId) -> String {
        self.enter(entry);
        let may_change = |param: &Param| !self.facts().is_read_only[param.var];
        self.unit.written = self.program[entry].params.iter().map(may_change).collect();
        self.definition("static void start(struct run *run, const void *closure, i32 first, i32 count)", |this| {
            this.line("const u64 *words = closure;");
            this.line("enrol(run, NULL, 0, NULL, NULL);");
            let (function, mut words) = (&this.program[entry], (0..).map(|at| format!("words[{at}]")));
            let mut args = vec!["run".to_string(), "0".into()];
            function.params.iter().for_each(|param| args.extend(this.unpack(param, &mut words)));
            let call = call(&this.function_name(entry), &args);
            match function.returns {
                Type::UNIT => this.line(call + ";"),
                ty if ty.is_ref() => {
                    let [live, null] =
                        [ty.to_string(), "null".into()].map(|text| (Shown::Text(text.into()), String::new()));
                    this.under(format!("if ({call}) {{"), |this| this.print(vec![live]));
                    this.braced("} else", |this| this.print(vec![null]));
                }
                ty => {
                    let result = this.temporary(ty, &call);
                    this.print(vec![(Shown::Value(ty), result)]);
                }
            }
        })
    }

    fn unpack(&mut self, param: &Param, words: &mut impl Iterator<Item = String>) -> Vec<String> {
        let (ty, name) = (self.ir[param.var].ty, self.name(param.var));
        let Some(shape) = &param.shape else {
            let lanes = words.take(ty.lanes.into()).map(|word| from_word(ty.storage(), &word));
            return vec![if ty.is_vector() { vector(&self.helpers.ty(ty), lanes) } else { lanes.collect() }];
        };
        self.line(format!("void *{name} = (void *)(uintptr_t){};", String::from_iter(words.take(1))));
        self.line(format!("i64 {name}_length = 1;"));
        for (dimension, word) in words.take(shape.len()).enumerate() {
            let extent = self.extent(param.var, dimension);
            self.line(format!("const i32 {extent} = {word};"));
            self.line(format!("{name}_length = times(run, {name}_length, {extent});"));
        }
        let bytes = ty.element().storage().bytes();
        self.line(format!("const ref {name}_ref = enrol(run, {name}, {name}_length * {bytes}, NULL, NULL);"));
        let home: Home = self.facts().homes[param.var];
        self.parts(param.var, home).into_iter().map(|part| part.1).collect()
    }
}
