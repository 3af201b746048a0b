//! Which iterations of a loop nest touch the same place, and so must stay in order.
//!
//! [`collect`] lists the accesses. For two of them, [`pair`] states "both touch one element" as a [`system`] of
//! inequalities, and asks for which directions between their iterations it may hold. What cannot be stated adds no
//! constraint, so it counts as a dependence.

mod collect;
mod pair;
mod system;
mod unknowns;

pub use self::collect::{accumulator, nests};
use self::pair::Pair;
use self::unknowns::{Affine, Knowns};
use super::points_to::Regions;
use crate::diagnostic::{Span, words};
use crate::ir::{BinaryOp, VarId};

/// A nest with more accesses is not analysed, since every pair would be.
pub const MOST_ACCESSES: usize = 600;
/// Directions are worked out for this many loops at most.
pub const MOST_LOOPS: usize = 8;

#[derive(Clone, PartialEq)]
pub enum Place {
    Var(VarId),
    /// The name that it goes through, unless it is in a call, and what it may reach.
    Memory(Option<VarId>, Regions),
    /// The printed text, and the end of the run at an assertion.
    Output,
}

#[derive(Clone)]
enum Subscript {
    Affine(Affine),
    Unknown,
}

/// Only subscripts with one layout can be compared.
#[derive(Clone, PartialEq)]
enum Layout {
    Dimensions(usize),
    /// A flat index that has been taken apart into rows of this length.
    Rows(Affine),
}

#[derive(Clone)]
pub struct Access {
    pub span: Span,
    pub place: Place,
    pub writes: bool,
    /// The position, in the root's body, of the statement that holds it.
    pub statement: usize,
    /// The operator, if this is the read or the write of an accumulation.
    pub reduction: Option<BinaryOp>,
    pub is_float: bool,
    /// The nest's `for` loops around it, outermost first.
    pub loops: Vec<VarId>,
    /// Each iteration of this many of those has a place of its own.
    private_to: usize,
    is_conditional: bool,
    has_subscripts: bool,
    layout: Layout,
    subscripts: Vec<Subscript>,
    /// The value of each loop's variable.
    positions: Vec<Affine>,
    knowns: Knowns,
}

pub struct Nest {
    pub root: VarId,
    /// In the order in which one iteration makes them.
    pub accesses: Vec<Access>,
}

/// How the source's iteration of a loop compares with the sink's.
pub type Direction = std::cmp::Ordering;

/// The source may run first, and the sink then touch the same place.
#[derive(Clone)]
pub struct Dependence {
    /// Positions in [`Nest::accesses`].
    pub source: usize,
    pub sink: usize,
    /// For each loop around both, outermost first. The first that is not `Equal` is `Less`.
    pub directions: Vec<Direction>,
}

/// What takes more work to find, and is needed only to explain a dependence.
pub struct Details {
    /// The sink's iteration less the source's, where that is always the same.
    pub distances: Vec<Option<i128>>,
    /// Whether the two are sure to meet, for some bounds of the loops.
    pub is_certain: bool,
    /// The loop variables in two iterations that do meet.
    pub example: Option<[Vec<i128>; 2]>,
}

impl Dependence {
    /// The loop whose iterations it crosses, by its depth.
    pub fn carrier(&self) -> Option<usize> {
        self.directions.iter().position(|direction| direction.is_ne())
    }

    /// "distance (1, -1)" or, unless all are known, "direction (<, =)".
    pub fn vector(&self, details: &Details) -> String {
        let sign = |direction: &Direction| ["<", "=", ">"][(*direction as i8 + 1) as usize];
        match details.distances.iter().copied().collect::<Option<Vec<i128>>>() {
            Some(distances) => format!("distance ({})", words::joined(distances, ", ")),
            None => format!("direction ({})", words::joined(self.directions.iter().map(sign), ", ")),
        }
    }
}

impl Nest {
    /// The dependences, with directions for the outermost `depth` loops.
    pub fn dependences(&self, depth: usize) -> impl Iterator<Item = Dependence> {
        let pairs = (0..self.accesses.len()).flat_map(|second| (0..=second).map(move |first| (first, second)));
        pairs.flat_map(move |(first, second)| {
            let all = Pair::new(&self.accesses[first], &self.accesses[second]).map(|pair| pair.directions(depth));
            all.into_iter().flatten().filter_map(move |directions| match directions.iter().find(|each| each.is_ne()) {
                // An access meets itself both ways round, and that is one dependence.
                None | Some(Direction::Greater) if first == second => None,
                Some(Direction::Greater) => Some(Dependence {
                    source: second,
                    sink: first,
                    directions: directions.iter().map(|each| each.reverse()).collect(),
                }),
                _ => Some(Dependence { source: first, sink: second, directions }),
            })
        })
    }

    pub fn ends(&self, dependence: &Dependence) -> [&Access; 2] {
        [&self.accesses[dependence.source], &self.accesses[dependence.sink]]
    }

    pub fn details(&self, dependence: &Dependence) -> Details {
        let [source, sink] = self.ends(dependence);
        let unknown =
            || Details { distances: vec![None; dependence.directions.len()], is_certain: false, example: None };
        Pair::new(source, sink).map_or_else(unknown, |pair| pair.details(&dependence.directions))
    }

    pub fn kind(&self, dependence: &Dependence) -> &'static str {
        match self.ends(dependence).map(|access| access.writes) {
            [true, false] => "flow",
            [false, _] => "anti",
            [true, true] => "output",
        }
    }

    /// Whether both ends accumulate with one operator.
    pub fn is_reduction(&self, dependence: &Dependence) -> bool {
        let [source, sink] = self.ends(dependence);
        source.reduction.is_some() && source.reduction == sink.reduction
    }

    /// Whether the two ends may run in either order, although not at once. Floats round, so theirs may not.
    pub fn commutes(&self, dependence: &Dependence) -> bool {
        self.is_reduction(dependence) && !self.accesses[dependence.source].is_float
    }
}
