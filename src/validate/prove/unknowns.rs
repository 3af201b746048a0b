//! The input that the solver chooses, and how to read its choice.

use super::machine::{Gap, Lanes};
use super::memory::{Object, Owner, element_count};
use super::outcome::Outcome;
use super::term::{Sort, TRUE, Term, Terms};
use crate::ir::{BinaryOp, Extent, Function, Scalar, eval};
use crate::validate::input::Input;

/// A counterexample spells out no more elements of a buffer.
const MOST_ELEMENTS: u64 = 1 << 22;

/// What stands for one of [`Function::inputs`].
enum Entry {
    /// The bits of each lane.
    Value(Scalar, Vec<Term>),
    /// A position in [`Unknowns::buffers`].
    Buffer(usize),
}

pub struct Unknowns {
    pub arguments: Vec<Lanes>,
    pub buffers: Vec<Object>,
    /// That buffers of these shapes can exist.
    pub is_possible: Term,
    sizes: Vec<Term>,
    entries: Vec<Entry>,
}

impl Unknowns {
    pub fn new(terms: &mut Terms, function: &Function) -> Result<Unknowns, Gap> {
        let (arguments, buffers, sizes, entries) = Default::default();
        let mut this = Unknowns { arguments, buffers, is_possible: TRUE, sizes, entries };
        for param in &function.params {
            let ty = function.ir[param.var].ty;
            let argument = match &param.shape {
                None if ty.is_ref() => {
                    let null = vec![terms.constant(Scalar::U64, 0)];
                    this.entries.push(Entry::Value(Scalar::U64, null.clone()));
                    null
                }
                None => {
                    let bits: Lanes = (0..ty.lanes).map(|_| terms.unknown(Sort::Bits(ty.scalar.bits()))).collect();
                    this.entries.push(Entry::Value(ty.scalar, bits.clone()));
                    bits.into_iter().map(|bits| terms.decode(ty.scalar, bits)).collect()
                }
                Some(_) if ty.element().is_ref() => return Err(Gap::Unmodelled("an input of references".into())),
                Some(shape) => {
                    this.entries.push(Entry::Buffer(this.buffers.len()));
                    let extents: Lanes = shape.iter().map(|&extent| this.extent(terms, function, extent)).collect();
                    let (count, is_impossible) = element_count(terms, &extents);
                    this.is_possible = terms.and_not(this.is_possible, is_impossible);
                    let initial = (!param.is_out).then(|| terms.unknown(Sort::Array(ty.scalar.bits())));
                    this.buffers.push(Object::new(ty.element(), count, Owner::Caller, initial));
                    [vec![terms.constant(Scalar::U64, this.buffers.len() as u64)], extents].concat()
                }
            };
            this.arguments.push(argument);
        }
        Ok(this)
    }

    /// An extent that must equal an expression is unknown too: a run faults unless the solver makes it match.
    fn extent(&mut self, terms: &mut Terms, function: &Function, extent: Extent) -> Term {
        let size = terms.unknown(Sort::of(Scalar::I32));
        match extent {
            Extent::Binds(_) => {
                self.entries.push(Entry::Value(Scalar::I32, vec![size]));
                self.sizes.push(size);
                size
            }
            Extent::Equals(expr) => eval::evaluate(&function.ir, expr, &|_| None)
                .map_or(size, |lanes| terms.constant(Scalar::I32, lanes[0])),
        }
    }

    pub fn sizes_at_most(&self, terms: &mut Terms, most: u64) -> Term {
        let most = terms.constant(Scalar::I32, most);
        self.sizes.iter().fold(TRUE, |so_far, &size| {
            let is_small = terms.binary(BinaryOp::Le, Scalar::I32, size, most);
            terms.and(so_far, is_small)
        })
    }

    /// The terms whose values make up each entry. Only the elements that a program reads matter.
    fn parts(entry: &Entry, outcomes: &[Outcome; 2]) -> Vec<Term> {
        match *entry {
            Entry::Value(_, ref bits) => bits.clone(),
            Entry::Buffer(at) => {
                let mut reads: Vec<[Term; 2]> =
                    outcomes.iter().flat_map(|each| &each.objects[at].reads).copied().collect();
                reads.sort();
                reads.dedup();
                [&[outcomes[0].objects[at].count], reads.as_flattened()].concat()
            }
        }
    }

    /// What to ask the solver for.
    pub fn wanted(&self, outcomes: &[Outcome; 2]) -> Vec<Term> {
        self.entries.iter().flat_map(|entry| Unknowns::parts(entry, outcomes)).collect()
    }

    /// The input on which [`Self::wanted`] has these values.
    pub fn input(&self, outcomes: &[Outcome; 2], mut values: &[u64]) -> Input {
        let read = |entry: &Entry| {
            let own;
            (own, values) = values.split_at(Unknowns::parts(entry, outcomes).len());
            match *entry {
                Entry::Value(ty, _) => own.iter().map(|&bits| ty.canonical(ty.wrap(bits))).collect(),
                Entry::Buffer(at) => {
                    let (ty, count, mut elements) =
                        (self.buffers[at].element.scalar, own[0].min(MOST_ELEMENTS), vec![]);
                    for &[index, bits] in own[1..].as_chunks().0.iter().filter(|&&[index, _]| index < count) {
                        elements.resize(elements.len().max(index as usize + 1), 0);
                        elements[index as usize] = ty.canonical(ty.wrap(bits));
                    }
                    elements
                }
            }
        };
        Input(self.entries.iter().map(read).collect())
    }
}
