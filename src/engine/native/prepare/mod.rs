//! Rewrites of the IR that fit a program to the machine, before any C is written.
//!
//! Unlike a pass, none of them removes a fault: the prepared program stops if the original does, though perhaps
//! elsewhere.

mod across_lanes;
#[cfg(feature = "cli")]
mod join;
mod lane_width;
mod pieces;
#[cfg(feature = "cli")]
mod reuse;
#[cfg(feature = "cli")]
mod specialise;
mod split;

pub use self::split::split;

/// The program as this machine should run it on buffers of these extents.
#[cfg(feature = "cli")]
pub fn for_this_machine(
    program: &crate::ir::Program,
    entry: crate::ir::FuncId,
    arguments: &[crate::engine::Argument],
) -> crate::ir::Program {
    let mut program = program.clone();
    specialise::specialise(&mut program, entry, arguments);
    join::join(&mut program, register_bytes());
    split(&mut program, register_bytes());
    reuse::reuse(&mut program);
    program
}

#[cfg(feature = "cli")]
fn register_bytes() -> usize {
    #[cfg(all(target_arch = "x86_64", not(windows)))]
    if is_x86_feature_detected!("avx2") {
        return if is_x86_feature_detected!("avx512bw") { 64 } else { 32 };
    }
    16
}
