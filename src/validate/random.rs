//! Random choices that a seed fixes on every machine.
//!
//! fastrand's `usize`, `choice` and `shuffle` give other numbers where a pointer has 32 bits, as it has in a browser.

pub trait Portable {
    /// A number from 0 up to `count`, which is not 0.
    fn below(&mut self, count: usize) -> usize;

    fn one_of<I: IntoIterator<IntoIter: ExactSizeIterator>>(&mut self, items: I) -> Option<I::Item> {
        let mut items = items.into_iter();
        if items.len() == 0 { None } else { items.nth(self.below(items.len())) }
    }

    fn mix<T>(&mut self, items: &mut [T]) {
        for position in 1..items.len() {
            items.swap(position, self.below(position + 1));
        }
    }
}

impl Portable for fastrand::Rng {
    fn below(&mut self, count: usize) -> usize {
        self.u64(..count as u64) as usize
    }
}
