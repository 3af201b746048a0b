//! What a profile asks of the interpreter.

use super::bytecode::{Instr, VectorOp};
use super::{Executable, compile};
use crate::engine::{CacheShape, Part, Profiling, Run, SiteWork};
use crate::ir::Program;

impl<'p> Executable<'p> {
    /// One that knows its [parts](Executable::parts), and tells a [watcher](Executable::watch) what `profiling` says.
    pub fn profiled(program: &'p Program, cache: Option<CacheShape>, profiling: Profiling) -> Executable<'p> {
        let code = compile::compile(program, None, Some(profiling));
        let executable = Executable { code, cache, calls: Default::default() };
        if cache.is_none() && profiling == Profiling::Work { executable } else { executable.announcing_accesses() }
    }

    pub fn parts(&self) -> &[Part] {
        self.code.as_ref().map_or(&[], |code| &code.parts)
    }

    /// Each instruction, by the `site` that events give. Its counts are those of `run`, which must have ended well,
    /// and without one are 0.
    pub fn sites(&self, run: Option<&Run>) -> Vec<SiteWork> {
        let Ok(code) = &self.code else { return vec![] };
        let describe = |(pc, &part): (usize, &u32)| {
            let (site, access, ir) = (&code.sites[pc], code.access_at(pc), &code.function_at(pc).ir);
            let times = run.map_or(0, |run| run.begun[pc]);
            let lanes = match code.instrs[pc] {
                Instr::Vector { op: VectorOp::Reduce { run, .. }, lanes, .. } => lanes * run,
                Instr::Vector { lanes, .. } => lanes,
                Instr::Shuffle { sources, .. } => code.shuffles[sources as usize].len() as u16,
                _ => access.map_or(1, |access| access.lanes),
            };
            SiteWork {
                part: part as usize,
                ops: times * u64::from(site.cost.ops),
                loads: if access.is_some_and(|access| !access.is_store) { times } else { 0 },
                stores: if access.is_some_and(|access| access.is_store) { times } else { 0 },
                lanes,
                subject: site.subject.map(|var| ir[var].name.clone()),
                loop_name: site.innermost_loop.map(|position| ir[code.loops[position as usize].var].name.clone()),
            }
        };
        code.part_of.iter().enumerate().map(describe).collect()
    }
}
