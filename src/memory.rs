//! Programs that take gigabytes. Rust aborts when the system refuses it memory, so large jobs ask before they start.

use crate::diagnostic::{Code, Diagnostic, words};

/// The most items that a list grows by at once.
pub const STEP: usize = 1 << 21;

/// Like `Vec::push`, whose doubling could ask for more address space than the process has, and never use it.
#[inline(always)]
pub fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len().clamp(4, STEP));
    }
    list.push(item);
}

/// An error, unless the system would give the process this much more memory. `job` is what needs it.
pub fn check_room(bytes: usize, job: &str) -> Result<(), Diagnostic> {
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes).is_ok() {
        // The pages are never touched, so this is quick. Unless it is seen, the compiler drops the trial.
        std::hint::black_box(trial);
        return Ok(());
    }
    let message = format!("{job} may take memory past the limit that the system sets");
    let error = Diagnostic::error(Code::Limit, message);
    Err(error.note(format!("it refused {} MiB more", words::grouped((bytes >> 20) as u64))))
}
