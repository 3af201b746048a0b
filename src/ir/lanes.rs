//! The operations that work across lanes: shuffles, which move them, and reductions, which combine them.

use super::builtin::{Meaning, Signature};
use super::{Arena, BinaryOp, Class, ExprId, Scalar, Type, arith};
use crate::limits;

/// A choice among the lanes of some operands, which are numbered as if they were laid end to end.
///
/// The comments give the arguments. Those after the vectors are int32 literals. A scalar is a vector of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    /// `[vectors..., lanes...]`. Only the first vector may be a scalar, so the types show where the lanes start.
    Listed,
    /// `[vectors..., first, stride, count]`
    Slice,
    /// `[vectors..., lane]`
    Extract,
    /// `[vectors...]`: lane 0 of each, then lane 1 of each, and so on.
    Interleave,
    /// `[vectors...]`
    Concat,
    /// `[vectors..., columns]`: the lanes as rows of that length, read column by column.
    Transpose,
    /// `[vector]`, this many times over. It is written as a broadcast.
    Repeat(u16),
}

/// Where a lane of a shuffle comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// A position among the arguments.
    pub operand: usize,
    pub lane: usize,
}

impl Shuffle {
    pub const NAMED: [Shuffle; 6] =
        [Shuffle::Listed, Shuffle::Slice, Shuffle::Extract, Shuffle::Interleave, Shuffle::Concat, Shuffle::Transpose];

    pub fn name(self) -> &'static str {
        match self {
            Shuffle::Listed => "shuffle",
            Shuffle::Slice => "slice_vectors",
            Shuffle::Extract => "extract_element",
            Shuffle::Interleave => "interleave_vectors",
            Shuffle::Concat => "concat_vectors",
            Shuffle::Transpose => "transpose_vector",
            Shuffle::Repeat(_) => "broadcast",
        }
    }

    /// The arguments that are vectors, and those that say which lanes to take.
    pub fn split<'a>(self, ir: &Arena, args: &'a [ExprId]) -> (&'a [ExprId], &'a [ExprId]) {
        let numbers = match self {
            Shuffle::Listed => args.iter().skip(1).rev().take_while(|&&arg| !ir[arg].ty.is_vector()).count(),
            Shuffle::Slice => 3,
            Shuffle::Extract | Shuffle::Transpose => 1,
            Shuffle::Interleave | Shuffle::Concat | Shuffle::Repeat(_) => 0,
        };
        args.split_at(args.len().saturating_sub(numbers))
    }

    /// The source of each lane of the result, or a sentence on what is wrong with the arguments.
    pub fn lane_map(self, ir: &Arena, args: &[ExprId]) -> Result<Vec<Source>, String> {
        self.sources(ir, args).map_err(|problem| format!("`{}` {problem}", self.name()))
    }

    pub fn result(self, ir: &Arena, args: &[ExprId]) -> Result<Type, String> {
        self.lane_map(ir, args).map(|map| ir[args[0]].ty.with_lanes(map.len() as u16))
    }

    fn sources(self, ir: &Arena, args: &[ExprId]) -> Result<Vec<Source>, String> {
        let (vectors, numbers) = self.split(ir, args);
        let first = ir[*vectors.first().ok_or("needs more arguments")?].ty;
        let mut all = Vec::new();
        for (operand, ty) in vectors.iter().map(|&vector| ir[vector].ty).enumerate() {
            if ty.is_ref() || ty == Type::UNIT {
                return Err(format!("does not work on {ty}"));
            }
            if ty.lane() != first.lane() || self == Shuffle::Interleave && ty != first {
                return Err(format!("needs vectors of one type, but these are {first} and {ty}"));
            }
            all.extend((0..ty.lanes.into()).map(|lane| Source { operand, lane }));
        }
        let number = |&arg: &ExprId| ir.as_const(arg).filter(|_| ir[arg].ty == Type::INT32).map(|bits| bits as i64);
        let numbers: Option<Vec<i64>> = numbers.iter().map(number).collect();
        let numbers = numbers.ok_or("needs int32 literals after its vectors")?;
        let source = |position: i64| {
            let found = usize::try_from(position).ok().and_then(|position| all.get(position).copied());
            found.ok_or_else(|| format!("asks for lane {position}, but its lanes are 0 to {}", all.len() - 1))
        };
        self.positions(vectors.len() as i64, all.len() as i64, &numbers)?.into_iter().map(source).collect()
    }

    /// Which of the `total` lanes of so many `vectors` it takes.
    fn positions(self, vectors: i64, total: i64, numbers: &[i64]) -> Result<Vec<i64>, String> {
        let lanes = |count: i64, position: &dyn Fn(i64) -> i64| match (1..=limits::LANES.into()).contains(&count) {
            true => Ok((0..count).map(position).collect()),
            false => Err(format!("would give {count} lanes, but must give from 1 to the limit of {}", limits::LANES)),
        };
        let transposed = |rows: i64| lanes(total, &|lane| lane % rows * (total / rows) + lane / rows);
        match (self, numbers) {
            (Shuffle::Slice, &[first, stride, count]) => lanes(count, &|lane| first + lane * stride),
            (Shuffle::Transpose, &[columns]) if columns > 0 && total % columns == 0 => transposed(total / columns),
            (Shuffle::Transpose, &[columns]) => Err(format!("cannot arrange {total} lanes in {columns} columns")),
            (Shuffle::Interleave, _) => transposed(vectors),
            (Shuffle::Concat, _) => lanes(total, &|lane| lane),
            (Shuffle::Repeat(times), _) => lanes(total * i64::from(times), &|lane| lane % total),
            _ => lanes(numbers.len() as i64, &|lane| numbers[lane as usize]),
        }
    }
}

/// Each lane of the result combines a run of adjacent lanes of the operand, from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// By `+`, `*`, `min`, `max`, `&&` or `||`.
    By(BinaryOp),
    SaturatingAdd,
}

impl Reduction {
    pub const NAMED: [(&str, Reduction); 7] = [
        ("vector_reduce_add", Reduction::By(BinaryOp::Add)),
        ("vector_reduce_mul", Reduction::By(BinaryOp::Mul)),
        ("vector_reduce_min", Reduction::By(BinaryOp::Min)),
        ("vector_reduce_max", Reduction::By(BinaryOp::Max)),
        ("vector_reduce_and", Reduction::By(BinaryOp::And)),
        ("vector_reduce_or", Reduction::By(BinaryOp::Or)),
        ("vector_reduce_saturating_add", Reduction::SaturatingAdd),
    ];

    pub fn name(self) -> &'static str {
        Reduction::NAMED.iter().find(|named| named.1 == self).expect("every reduction has a name").0
    }

    /// The type that it gives: the `stated` one, or else a scalar.
    pub fn result(self, operand: Type, stated: Option<Type>) -> Result<Type, String> {
        let class = if let Reduction::By(op) = self { op.operands() } else { Class::Integers };
        let (name, ty) = (self.name(), stated.unwrap_or(operand.lane()));
        if !class.contains(operand) {
            Err(format!("`{name}` works on {}, not on {operand}", class.describe()))
        } else if ty.lane() != operand.lane() {
            Err(format!("`{name}` keeps the type of a lane, so it cannot make {ty} from {operand}"))
        } else if operand.lanes.checked_rem(ty.lanes) != Some(0) {
            Err(format!("`{name}` cannot divide {} lanes into {} equal runs", operand.lanes, ty.lanes))
        } else {
            Ok(ty)
        }
    }

    /// One lane of the result, from its run.
    pub fn evaluate(self, ty: Scalar, run: &[u64]) -> u64 {
        let signature = Signature { first: ty, last: ty, result: ty, arity: 2 };
        run[1..].iter().fold(run[0], |so_far, &next| match self {
            Reduction::By(op) => arith::binary(op, ty, so_far, next),
            Reduction::SaturatingAdd => Meaning::Saturating(BinaryOp::Add).evaluate(signature, &[so_far, next]),
        })
    }
}
