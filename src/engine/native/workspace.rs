//! The arguments as compiled code takes them. It works on copies, so that the interpreter can repeat a run that fails.

use memmap2::MmapMut;

use crate::engine::Argument;

/// Whole pages, so that a vector that is aligned in its buffer stays within a cache line.
struct Aligned {
    /// A position among the arguments.
    argument: usize,
    pages: MmapMut,
    /// As an `out` buffer is. Filling it again then keeps the original out of the cache.
    starts_as_zeros: bool,
}

impl Aligned {
    fn fill(&mut self, original: &[u8]) {
        if self.starts_as_zeros { self.pages.fill(0) } else { self.pages.copy_from_slice(original) }
    }
}

pub struct Workspace(Vec<Aligned>);

impl Workspace {
    /// `None` if there is not the memory for it.
    pub fn of(arguments: &[Argument]) -> Option<Workspace> {
        let mut copies = Vec::new();
        for (argument, given) in arguments.iter().enumerate() {
            let Argument::Buffer(buffer) = given else { continue };
            let (pages, starts_as_zeros) =
                (MmapMut::map_anon(buffer.bytes.len()).ok()?, buffer.bytes.iter().all(|&byte| byte == 0));
            // A loop down a column would otherwise look up a page for each element.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            copies.push_mut(Aligned { argument, pages, starts_as_zeros }).fill(&buffer.bytes);
        }
        Some(Workspace(copies))
    }

    pub fn size(&self) -> u64 {
        self.0.iter().map(|copy| copy.pages.len() as u64).sum()
    }

    /// What `irlang_run` takes: each lane of a value, and each buffer's address and extents.
    pub fn words(&mut self, arguments: &[Argument]) -> Vec<u64> {
        let mut addresses = self.0.iter_mut().map(|copy| copy.pages.as_mut_ptr().expose_provenance() as u64);
        let words = |argument: &Argument| match argument {
            Argument::Value(lanes) => lanes.clone(),
            Argument::SameAs(_) => unreachable!("only the interpreter takes one buffer twice"),
            Argument::Buffer(buffer) => {
                addresses.next().into_iter().chain(buffer.extents.iter().map(|&extent| extent as u64)).collect()
            }
        };
        arguments.iter().flat_map(words).collect()
    }

    /// Undoes a run, which may have changed the arguments that are `written`.
    pub fn reset(&mut self, arguments: &[Argument], written: &[bool]) {
        for copy in self.0.iter_mut().filter(|copy| written[copy.argument]) {
            if let Argument::Buffer(buffer) = &arguments[copy.argument] {
                copy.fill(&buffer.bytes);
            }
        }
    }

    pub fn copy_back(self, arguments: &mut [Argument], written: &[bool]) {
        for copy in self.0.iter().filter(|copy| written[copy.argument]) {
            if let Argument::Buffer(buffer) = &mut arguments[copy.argument] {
                buffer.bytes.copy_from_slice(&copy.pages);
            }
        }
    }
}
