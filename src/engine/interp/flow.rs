//! Works out the counters after a run, so that the run itself need hardly count.
//!
//! The machine records only how often each jump and call was taken. Flow is conserved: an instruction ran as often as
//! the one before fell through to it, plus as often as others led to it. One sweep therefore finds how often each
//! instruction ran, and what one execution costs is known from compilation.

use super::bytecode::Instr;
use super::machine::Machine;
use crate::engine::Counters;
use crate::ir::FuncId;

/// The counters, and how often each instruction began.
///
/// `faulted` says that the machine's current instruction was begun but not completed.
pub fn count(machine: &Machine, entry: FuncId, faulted: bool) -> (Counters, Vec<u64>) {
    let (code, heap) = (machine.code, &machine.heap);
    let mut arrivals = vec![0u64; code.instrs.len()];
    arrivals[code.routines[entry.index()].start as usize] = 1;
    for (instr, &taken) in code.instrs.iter().zip(&machine.taken) {
        if let Some(target) = instr.target() {
            arrivals[target as usize] += taken;
        }
    }
    let mut unfinished: Vec<usize> = machine.callers.iter().map(|caller| caller.pc).collect();
    unfinished.extend(faulted.then_some(machine.pc));
    unfinished.sort_unstable();
    let mut unfinished = unfinished.into_iter().peekable();

    let Counters { mut ops, mut loads, mut stores, mut branches, mut calls, .. } = Counters::default();
    let mut fell_through = 0;
    for (pc, (instr, site)) in code.instrs.iter().zip(&code.sites).enumerate() {
        arrivals[pc] += fell_through;
        let begun = arrivals[pc];
        let finished = begun - std::iter::from_fn(|| unfinished.next_if_eq(&pc)).count() as u64;
        ops += begun * u64::from(site.cost.ops);
        branches += begun * u64::from(site.cost.branches);
        match code.access_at(pc) {
            Some(access) if access.is_store => stores += finished,
            Some(_) => loads += finished,
            None => {}
        }
        fell_through = match instr {
            Instr::Return { .. } => 0,
            Instr::Call { .. } => {
                calls += machine.taken[pc];
                finished
            }
            _ => finished - machine.taken[pc],
        };
    }
    let iterations = machine.steps() - calls;
    let (heap_allocs, stack_allocs, peak_bytes) = (heap.heap_allocs, heap.stack_allocs, heap.peak_bytes);
    (Counters { ops, loads, stores, branches, iterations, calls, heap_allocs, stack_allocs, peak_bytes }, arrivals)
}
