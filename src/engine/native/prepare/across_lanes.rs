//! Splitting shuffles and reductions, in which a piece of the result draws on several pieces of the operands.

use super::pieces::{Pieces, concatenated, literal, runs};
use super::split::Splitter;
use crate::diagnostic::Span;
use crate::ir::*;

/// A lane of a piece.
type Lane = (ExprId, u16);

impl Splitter {
    pub(super) fn shuffle(&mut self, ir: &mut Arena, shuffle: Shuffle, args: &[ExprId], ty: Type) -> Pieces {
        let (vectors, span) = (Exprs::from_slice(shuffle.split(ir, args).0), ir[args[0]].span);
        let sources = shuffle.lane_map(ir, args).expect("the program has been verified");
        let operands: Vec<Vec<ExprId>> = vectors.iter().map(|&vector| self.list(ir, vector)).collect();
        if shuffle == Shuffle::Concat {
            return Pieces::List(operands.concat());
        }
        let lanes: Vec<Vec<Lane>> = operands.iter().map(|pieces| self.lanes(ir, pieces)).collect();
        let chosen: Vec<Lane> = sources.iter().map(|source| lanes[source.operand][source.lane]).collect();
        Pieces::List(self.gathered(ir, &chosen, ty, span))
    }

    /// Each lane of the result combines a run of neighbouring lanes.
    pub(super) fn reduction(&mut self, ir: &mut Arena, reduction: Reduction, vector: ExprId, ty: Type) -> Pieces {
        let (span, mut run) = (ir[vector].span, usize::from(ir[vector].ty.lanes / ty.lanes));
        let mut pieces = self.list(ir, vector);
        let op = match reduction {
            Reduction::By(op) if !ty.is_bool() && (ty.is_vector() || !ty.is_float()) => op,
            _ => {
                let whole = concatenated(ir, &pieces);
                return Pieces::List(vec![ir.add(Op::Reduce(reduction), &[whole], ty, span)]);
            }
        };
        while run > 1 {
            // Integers may be combined in any order, so in pairs. Floats must be combined from left to right.
            let factor = if run % 2 == 0 && !ty.is_float() { 2 } else { run };
            let lanes = self.lanes(ir, &pieces);
            let share = lanes.len() / factor;
            let mut term = |position: usize| {
                let chosen: Vec<Lane> = match ty.is_vector() {
                    true => lanes.iter().copied().skip(position).step_by(factor).collect(),
                    // With a single run, whole stretches will do for the terms, and those need no shuffle.
                    false => lanes[position * share..][..share].into(),
                };
                self.gathered(ir, &chosen, ty, span)
            };
            let mut terms: Vec<Vec<ExprId>> = (0..factor).map(&mut term).collect();
            pieces = terms.remove(0);
            for term in terms {
                pieces = pieces.into_iter().zip(term).map(|(total, next)| ir.binary(op, total, next, span)).collect();
            }
            run /= factor;
        }
        Pieces::List(pieces)
    }

    fn list(&mut self, ir: &mut Arena, vector: ExprId) -> Vec<ExprId> {
        let ty = ir[vector].ty;
        match self.pieces(ir, vector) {
            Pieces::List(list) if list.iter().all(|&piece| ir[piece].ty.lanes <= self.capacity(ty)) => list,
            mut pieces => runs(ty.lanes, self.capacity(ty))
                .map(|(first, count)| self.namer.take(ir, &mut pieces, first, count))
                .collect(),
        }
    }

    /// Each piece is named, so that it is evaluated once, even if none of its lanes is taken.
    fn lanes(&mut self, ir: &mut Arena, pieces: &[ExprId]) -> Vec<Lane> {
        let mut lanes = Vec::new();
        for &piece in pieces {
            let piece = self.namer.named(ir, piece);
            lanes.extend((0..ir[piece].ty.lanes).map(|lane| (piece, lane)));
        }
        lanes
    }

    /// The chosen lanes, in pieces that fit registers.
    fn gathered(&mut self, ir: &mut Arena, chosen: &[Lane], like: Type, span: Span) -> Vec<ExprId> {
        chosen.chunks(self.capacity(like).into()).map(|lanes| one_piece(ir, lanes, span)).collect()
    }
}

fn one_piece(ir: &mut Arena, lanes: &[Lane], span: Span) -> ExprId {
    let (mut sources, mut numbers) = (Vec::new(), Vec::new());
    for &(piece, lane) in lanes {
        if !sources.contains(&piece) {
            sources.push(piece);
        }
        let earlier = sources.iter().take_while(|&&source| source != piece);
        numbers.push(earlier.map(|&source| ir[source].ty.lanes).sum::<u16>() + lane);
    }
    let total = sources.iter().map(|&source| ir[source].ty.lanes).sum();
    if numbers.iter().copied().eq(0..total) {
        return concatenated(ir, &sources);
    }
    // A listed shuffle would take a scalar operand for the number of a lane.
    if sources.iter().any(|&source| !ir[source].ty.is_vector()) {
        sources = vec![concatenated(ir, &sources)];
    }
    let ty = ir[sources[0]].ty.with_lanes(lanes.len() as u16);
    sources.extend(numbers.into_iter().map(|number| literal(ir, number, span)));
    ir.add(Op::Shuffle(Shuffle::Listed), &sources, ty, span)
}
