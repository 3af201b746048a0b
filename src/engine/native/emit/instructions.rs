//! The x86 instructions for vector operations that C has no operator for.
//!
//! A C compiler may find one of these in a loop over the lanes, but it takes its time and often fails. So each helper
//! names its instruction, and keeps the loop for other processors.

use super::helpers::{Helpers, parameter};
use super::spelling;
use crate::ir::BinaryOp::*;
use crate::ir::builtin::Meaning;
use crate::ir::*;

/// The letter by which x86 names the width of an integer lane.
fn width(lane: Scalar) -> char {
    ['b', 'w', 'd', 'q'][lane.bytes().ilog2() as usize]
}

/// The instruction for an operation whose operands and result all have the type `ty`, with any immediate operand.
pub fn for_operation(op: Op, ty: Type) -> Option<String> {
    let (lane, bits) = (ty.scalar, ty.scalar.bits());
    let (sign, float) = (if lane.is_signed() { "s" } else { "u" }, if lane == Scalar::F32 { "ps" } else { "pd" });
    let builtin = match op {
        Op::Binary(op @ (Min | Max)) if lane.is_float() => return Some(format!("v{}{float} ", op.symbol())),
        Op::Binary(op @ (Min | Max)) if lane.is_integer() && bits <= 32 => {
            return Some(format!("vp{}{sign}{} ", op.symbol(), width(lane)));
        }
        Op::Builtin(builtin) => builtin.row(),
        _ => return None,
    };
    let rounding = ["round", "floor", "ceil", "trunc"].iter().position(|&name| name == builtin.name);
    Some(match builtin.meaning {
        _ if builtin.name == "sqrt" => format!("vsqrt{float} "),
        _ if let Some(mode) = rounding => {
            format!("{}{float} ${}, ", if spelling::bytes(ty) == 64 { "vrndscale" } else { "vround" }, 8 + mode)
        }
        Meaning::Abs if lane.is_signed() && bits <= 32 => format!("vpabs{} ", width(lane)),
        Meaning::Saturating(op) if bits <= 16 => {
            let (verb, unsigned) = (if op == Add { "add" } else { "sub" }, if lane.is_signed() { "" } else { "u" });
            format!("vp{verb}{unsigned}s{} ", width(lane))
        }
        Meaning::Halving { op: Add, rounds: true } if !lane.is_signed() && bits <= 16 => {
            format!("vpavg{} ", width(lane))
        }
        _ => return None,
    })
}

/// The instruction for a product with one number in all lanes. For a literal, GCC would rather shift and add many times.
pub fn for_scaling(op: Op, ty: Type) -> Option<String> {
    let is_there = op == Op::Binary(Mul) && ty.is_integer() && matches!(ty.scalar.bits(), 16 | 32);
    is_there.then(|| format!("vpmull{} ", width(ty.scalar)))
}

/// The instruction that makes integer lanes wider or narrower in one step.
pub fn for_resizing(from: Type, to: Type) -> Option<String> {
    let widths = String::from_iter([width(from.scalar), width(to.scalar)]);
    match (spelling::bytes(from), spelling::bytes(to)) {
        (old @ 16.., new @ ..=64) if old < new => {
            Some(format!("vpmov{}x{widths} ", if from.scalar.is_signed() { 's' } else { 'z' }))
        }
        (64, 16..64) => Some(format!("vpmov{widths} ")),
        _ => None,
    }
}

/// The instruction, with its operands, that lays two vectors end to end. `%t1` and `%g1` are the whole register of the first.
pub fn for_joining(half: Type) -> Option<&'static str> {
    match spelling::bytes(half) {
        16 => Some("vinserti128 $1, %2, %t1, %0"),
        32 => Some("vinserti64x4 $1, %2, %g1, %0"),
        _ => None,
    }
}

/// C that has the first statements on an x86 with registers as wide as `ty`, and the others elsewhere.
pub fn on_x86(ty: Type, statements: &str, otherwise: &str) -> String {
    match spelling::bytes(ty) {
        bytes @ 16..=64 => format!("#if X86_REGISTER >= {bytes}\n{statements}\n#else\n{otherwise}\n#endif"),
        _ => otherwise.into(),
    }
}

/// How `asm` asks for a vector register. Without AVX-512, there are only the first sixteen.
pub fn register(ty: Type) -> &'static str {
    if spelling::bytes(ty) == 64 { "v" } else { "x" }
}

impl Helpers {
    /// The body of a helper that is one instruction on x86, and `otherwise` elsewhere.
    pub fn instruction(&mut self, instruction: &str, (operands, result): (&[Type], Type), otherwise: &str) -> String {
        // The assembler lists the operands from last to first.
        let places: String = (1..=operands.len()).rev().map(|number| format!("%{number}, ")).collect();
        self.written_out(&format!("{instruction}{places}%0"), (operands, result), otherwise)
    }

    /// The same for an instruction that lists its own operands: `%0` is the result, and `%1` the first parameter.
    pub fn written_out(&mut self, instruction: &str, (operands, result): (&[Type], Type), otherwise: &str) -> String {
        let inputs = operands.iter().enumerate().map(|(at, &ty)| format!("\"{}\"({})", register(ty), parameter(at)));
        let (ty, output, inputs) = (self.ty(result), register(result), Vec::from_iter(inputs).join(", "));
        let statements =
            format!("{ty} result;\n__asm__(\"{instruction}\" : \"={output}\"(result) : {inputs});\nreturn result;");
        let widest = if spelling::bytes(operands[0]) > spelling::bytes(result) { operands[0] } else { result };
        on_x86(widest, &statements, otherwise)
    }

    /// Whether any bit of a vector is set. Its lanes must be a power of two.
    pub fn any(&mut self, ty: Type, value: &str) -> String {
        let test = match spelling::bytes(ty) {
            64 => "u16 some;\n__asm__(\"vptestmd %1, %1, %0\" : \"=k\"(some) : \"v\"(a));",
            _ => "int some;\n__asm__(\"vptest %1, %1\" : \"=@ccnz\"(some) : \"x\"(a));",
        };
        let otherwise = format!("int some = 0;\nfor (int lane = 0; lane < {}; lane++) some |= a[lane] != 0;", ty.lanes);
        self.apply("any", (&[ty], Type::BOOL), &[value], |_| on_x86(ty, test, &otherwise) + "\nreturn some != 0;")
    }
}
