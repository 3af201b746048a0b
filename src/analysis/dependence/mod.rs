//! Which iterations of a loop nest touch the same place, and so must stay in order.
//!
//! [`collect`] lists the accesses. For two of them, [`pair`] states "both touch one element" as a [`system`] of
//! inequalities, and asks for which directions between their iterations it may hold. What cannot be stated adds no
//! constraint, so it counts as a dependence. The same goes for what would take too long to decide: the test has a fixed
//! effort for each pair, and past it answers "may depend".

mod collect;
mod pair;
mod system;
mod unknowns;
mod wrapping;

pub use self::collect::{accumulator, has_jump, nests};
use self::pair::Pair;
pub use self::system::{Effort, Row, System};
use self::unknowns::{Affine, Knowns};
use self::wrapping::Wrapping;
use super::points_to::Footprint;
use crate::diagnostic::{Span, words};
use crate::ir::{BinaryOp, Exprs, VarId};

/// A nest with more accesses is not analysed, since every pair would be.
pub const MOST_ACCESSES: usize = 600;
/// Directions are worked out for this many loops at most.
pub const MOST_LOOPS: usize = 8;
/// The [`Effort`] for the directions of a whole nest, which its pairs of accesses share within these bounds.
const EFFORT_PER_NEST: usize = 40_000_000;
const EFFORT_PER_PAIR: (usize, usize) = (4_000, 400_000);
/// The [`Effort`] for the details of one dependence.
const EFFORT_FOR_DETAILS: usize = 40_000;

#[derive(Clone, PartialEq)]
pub enum Place {
    Var(VarId),
    /// The name that it goes through, unless it is in a call, and what it may reach.
    Memory(Option<VarId>, Footprint),
    /// The printed text, and the end of the run at an assertion.
    Output,
    /// The order of the live `Stack` buffers, which each `free` of one changes.
    Stack,
}

impl Place {
    /// Whether the two go through the same name, and so see one buffer with one shape.
    fn has_name_of(&self, other: &Place) -> bool {
        match (self, other) {
            (Place::Memory(a, _), Place::Memory(b, _)) => a.is_some() && a == b,
            _ => self == other,
        }
    }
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
    /// Those of a load or a store. A call and a `var` have none.
    pub indices: Exprs,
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
    /// Whether some iterations may not make it.
    is_conditional: bool,
    wrapping: Wrapping,
    has_subscripts: bool,
    layout: Layout,
    subscripts: Vec<Subscript>,
    /// The value of each loop's variable.
    positions: Vec<Affine>,
    knowns: Knowns,
}

impl Access {
    /// Whether the two may touch one place, whatever their subscripts, and one of them writes.
    fn conflicts_with(&self, other: &Access) -> bool {
        (self.writes || other.writes)
            && match (&self.place, &other.place) {
                (Place::Memory(_, these), Place::Memory(_, those)) => these.overlaps(those),
                (a, b) => a == b,
            }
    }
}

pub struct Nest {
    pub root: VarId,
    /// In the order in which one iteration makes them.
    pub accesses: Vec<Access>,
}

/// How a loop's variable in the source's iteration compares with its value in the sink's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Less,
    Equal,
    Greater,
    /// Any of the three, written `*`: the test stopped before it came to this loop.
    Any,
}

impl Direction {
    fn reversed(self) -> Direction {
        match self {
            Direction::Less => Direction::Greater,
            Direction::Greater => Direction::Less,
            same => same,
        }
    }
}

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
    /// Whether the subscripts were not compared because an index might wrap.
    pub may_wrap: bool,
    /// The loop variables in two iterations that do meet.
    pub example: Option<[Vec<i128>; 2]>,
}

impl Dependence {
    /// The dependence of two accesses whose iterations compare in this way, from whichever of them runs first.
    fn between(first: usize, second: usize, directions: Vec<Direction>) -> Option<Dependence> {
        match directions.iter().find(|&&direction| direction != Direction::Equal) {
            // An access meets itself both ways round, and that is one dependence.
            None | Some(Direction::Greater) if first == second => None,
            Some(Direction::Greater) => {
                let directions = directions.into_iter().map(Direction::reversed).collect();
                Some(Dependence { source: second, sink: first, directions })
            }
            _ => Some(Dependence { source: first, sink: second, directions }),
        }
    }

    /// The loop whose iterations it crosses, by its depth.
    pub fn carrier(&self) -> Option<usize> {
        self.directions.iter().position(|direction| *direction != Direction::Equal)
    }

    /// Every loop that may carry it. There are several only if its directions have been permuted, so that `*` leads.
    pub fn possible_carriers(&self) -> impl Iterator<Item = usize> {
        let is_definite = |direction: &Direction| matches!(direction, Direction::Less | Direction::Greater);
        let end = self.directions.iter().position(is_definite).map_or(self.directions.len(), |depth| depth + 1);
        (0..end).filter(|&depth| self.directions[depth] != Direction::Equal)
    }

    /// "distance (1, -1)" or, unless all are known, "direction (<, =)".
    pub fn vector(&self, details: &Details) -> String {
        let sign = |direction: &Direction| ["<", "=", ">", "*"][*direction as usize];
        match details.distances.iter().copied().collect::<Option<Vec<i128>>>() {
            Some(distances) => format!("distance ({})", words::joined(distances, ", ")),
            None => format!("direction ({})", words::joined(self.directions.iter().map(sign), ", ")),
        }
    }
}

impl Nest {
    /// The dependences, with directions for the outermost `depth` loops.
    pub fn dependences(&self, depth: usize) -> impl Iterator<Item = Dependence> {
        let mut pairs = Vec::new();
        for (second, access) in self.accesses.iter().enumerate() {
            let rivals = (0..=second).filter(|&first| self.accesses[first].conflicts_with(access));
            pairs.extend(rivals.map(|first| (first, second)));
        }
        let effort = (EFFORT_PER_NEST / pairs.len().max(1)).clamp(EFFORT_PER_PAIR.0, EFFORT_PER_PAIR.1);
        pairs.into_iter().flat_map(move |(first, second)| {
            let vectors = Pair::new(&self.accesses[first], &self.accesses[second], Effort(effort)).directions(depth);
            vectors.into_iter().filter_map(move |directions| Dependence::between(first, second, directions))
        })
    }

    pub fn ends(&self, dependence: &Dependence) -> [&Access; 2] {
        [&self.accesses[dependence.source], &self.accesses[dependence.sink]]
    }

    pub fn details(&self, dependence: &Dependence) -> Details {
        let [source, sink] = self.ends(dependence);
        Pair::new(source, sink, Effort(EFFORT_FOR_DETAILS)).details(&dependence.directions)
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
