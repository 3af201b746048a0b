//! Matches the parameters of two programs, so that both can be run on the same inputs.
//!
//! Two dumps of one algorithm often differ in a name, such as `f` and `f$1`, or in the order of their parameters.

use crate::diagnostic::{Code, Diagnostic, words};
use crate::engine::{Argument, Inputs};
use crate::host::Host;
use crate::ir::{Function, Param};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Scalar,
    Input,
    Output,
}

fn role(function: &Function, param: &Param) -> Role {
    match (param.is_out, function.ir[param.var].ty.is_ref()) {
        (true, _) => Role::Output,
        (false, true) => Role::Input,
        (false, false) => Role::Scalar,
    }
}

pub struct Pairing<'a> {
    pub functions: [&'a Function; 2],
    /// The positions of a parameter of the first, and of its counterpart in the second.
    pub pairs: Vec<[usize; 2]>,
    /// What the user should know of how they were matched.
    pub notes: Vec<String>,
}

fn refusal(why: String) -> Diagnostic {
    Diagnostic::error(Code::Input, format!("the two cannot be compared: {why}"))
}

impl<'a> Pairing<'a> {
    /// Parameters match by name. Those of one role that are left match in order, if both functions have as many.
    pub fn of(functions: [&'a Function; 2]) -> Result<Pairing<'a>, Diagnostic> {
        let mut pairing = Pairing { functions, pairs: vec![], notes: vec![] };
        for wanted in [Role::Scalar, Role::Input, Role::Output] {
            let [mut first, mut second]: [Vec<usize>; 2] = functions.map(|function| {
                (0..function.params.len()).filter(|&at| role(function, &function.params[at]) == wanted).collect()
            });
            first.retain(|&own| {
                let namesake = second.iter().position(|&other| pairing.name(0, own) == pairing.name(1, other));
                pairing.pairs.extend(namesake.map(|at| [own, second.remove(at)]));
                namesake.is_none()
            });
            if first.len() == second.len() {
                for (own, other) in first.into_iter().zip(second) {
                    pairing.pairs.push([own, other]);
                    let [own, other] = pairing.names([own, other]);
                    pairing.notes.push(format!("`{own}` of A is taken to be `{other}` of B"));
                }
            } else {
                pairing.leave_alone([first, second], wanted)?;
            }
        }
        pairing.pairs.iter().try_for_each(|&pair| pairing.check_types(pair))?;
        Ok(pairing)
    }

    fn name(&self, side: usize, position: usize) -> &'a str {
        let function = self.functions[side];
        &function.ir[function.params[position].var].name
    }

    pub fn names(&self, pair: [usize; 2]) -> [&'a str; 2] {
        [self.name(0, pair[0]), self.name(1, pair[1])]
    }

    fn leave_alone(&mut self, unmatched: [Vec<usize>; 2], role: Role) -> Result<(), Diagnostic> {
        for (side, positions) in unmatched.into_iter().enumerate().filter(|(_, positions)| !positions.is_empty()) {
            let names = words::list(positions.iter().map(|&at| format!("`{}`", self.name(side, at))), "and");
            let program = ["A", "B"][side];
            if role == Role::Output {
                let function = self.functions[side];
                let error = refusal(format!("only {program} has {names} among its outputs"));
                return Err(error.label(function.ir[function.params[positions[0]].var].span, "declared here"));
            }
            self.notes.push(format!("only {program} takes {names}"));
        }
        Ok(())
    }

    /// A scalar may differ in type, since a dump gives none to an argument that it does not use.
    fn check_types(&self, pair: [usize; 2]) -> Result<(), Diagnostic> {
        let [first, second] = [0, 1].map(|side| {
            let param = &self.functions[side].params[pair[side]];
            (&self.functions[side].ir[param.var], param.shape.as_ref().map_or(1, Vec::len))
        });
        if !first.0.ty.is_ref() || (first.0.ty, first.1) == (second.0.ty, second.1) {
            return Ok(());
        }
        let [own, other] =
            [first, second].map(|(var, rank)| format!("{} in {}", var.ty.element(), words::count(rank, "dimension")));
        let error = refusal(format!("`{}` of A is {own}, but `{}` of B is {other}", first.0.name, second.0.name));
        Err(error.label(first.0.span, "in A").label(second.0.span, "in B"))
    }

    /// The inputs under the names that one side has for them. A name that neither has stays, to be refused.
    fn inputs_for(&self, side: usize, inputs: &Inputs) -> Inputs {
        let has = |side: usize, name: &str| {
            self.functions[side].inputs().any(|var| *self.functions[side].ir[var].name == *name)
        };
        let mut inputs = inputs.clone();
        for list in [&mut inputs.args, &mut inputs.files, &mut inputs.sizes] {
            for (name, _) in list.iter_mut().filter(|(name, _)| !has(side, name)) {
                if let Some(names) = self.pairs.iter().map(|&pair| self.names(pair)).find(|it| it[1 - side] == *name) {
                    *name = names[side].into();
                }
            }
            list.retain(|(name, _)| has(side, name) || !has(1 - side, name));
        }
        inputs
    }

    /// The arguments of each function, with the same data in each pair of parameters.
    pub fn bind(&self, host: &dyn Host, inputs: &Inputs) -> Result<[Vec<Argument>; 2], Diagnostic> {
        let first = self.inputs_for(0, inputs).bind(host, self.functions[0])?;
        let mut second = self.inputs_for(1, inputs).bind(host, self.functions[1])?;
        for &[own, other] in &self.pairs {
            let types = [(0, own), (1, other)].map(|(side, at)| {
                let function = self.functions[side];
                function.ir[function.params[at].var].ty
            });
            let name = self.name(0, own);
            match (&first[own], &mut second[other]) {
                (Argument::Buffer(a), Argument::Buffer(b)) if a.extents != b.extents => {
                    let [a, b] = [&a.extents, &b.extents].map(|extents| words::joined(extents, "x"));
                    return Err(refusal(format!("`{name}` is {a} in A, but {b} in B")));
                }
                // Random data depends on the parameter's position.
                (Argument::Buffer(a), Argument::Buffer(b)) => b.clone_from(a),
                (Argument::Value(a), Argument::Value(b)) if types[0] == types[1] && *a != *b => {
                    let error =
                        refusal(format!("`{name}` is {} in A, but {} in B", types[0].show(a), types[1].show(b)));
                    return Err(error.help(format!("give both one value with `--arg {name}=VALUE`")));
                }
                _ => {}
            }
        }
        Ok([first, second])
    }
}
