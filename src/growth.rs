//! Lists that may grow to gigabytes.

/// The most items that a list grows by at once.
const STEP: usize = 1 << 21;

/// Like `Vec::push`, whose doubling could ask for more address space than the process has, and never use it.
#[inline(always)]
pub fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len().clamp(4, STEP));
    }
    list.push(item);
}
