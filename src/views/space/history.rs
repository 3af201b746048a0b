//! Who last touched each place, and the arrows that follow from that.

use rustc_hash::FxHashMap;

use super::{Arrow, Kind, MOST_ARROWS, Position};
use crate::ir::{PerVar, VarId};

/// The point that makes an access. A statement outside the inner loop has none.
type Maker = Option<Position>;

#[derive(Default)]
pub struct History {
    /// The key is a `var` or a buffer, or none for the printed text; and then its lifetime and the indices.
    places: FxHashMap<(Option<VarId>, Vec<u64>), Touches>,
    /// How often each name has been declared, since it is a new place each time.
    lifetimes: PerVar<u64>,
    /// It stops growing once it has more than are drawn.
    pub arrows: Vec<Arrow>,
    /// Whether a point and a statement outside the inner loop depend on each other.
    pub has_outside_ends: bool,
}

#[derive(Default)]
struct Touches {
    last_write: Option<Maker>,
    reads_since: Vec<Maker>,
}

impl History {
    pub fn declare(&mut self, var: VarId) {
        self.lifetimes[var] += 1;
    }

    /// Joins a read to the last write, and a write to the last write and to the reads since. Any other dependence
    /// follows from a chain of those.
    pub fn touch(&mut self, name: Option<VarId>, mut indices: Vec<u64>, writes: bool, maker: Maker) {
        indices.extend(name.map(|var| self.lifetimes[var]));
        let touches = self.places.entry((name, indices)).or_default();
        let (last_write, mut reads) = (touches.last_write, vec![]);
        if writes {
            touches.last_write = Some(maker);
            reads = std::mem::take(&mut touches.reads_since);
        } else if touches.reads_since.last() != Some(&maker) {
            touches.reads_since.push(maker);
        }
        if let Some(writer) = last_write {
            self.join(writer, maker, if writes { Kind::Output } else { Kind::Flow });
        }
        for reader in reads {
            self.join(reader, maker, Kind::Anti);
        }
    }

    fn join(&mut self, source: Maker, sink: Maker, kind: Kind) {
        self.has_outside_ends |= source.is_some() != sink.is_some();
        if let (Some(from), Some(to)) = (source, sink) {
            let arrow = Arrow { from, to, kind };
            if from != to && self.arrows.len() <= MOST_ARROWS && !self.arrows.contains(&arrow) {
                self.arrows.push(arrow);
            }
        }
    }
}
