//! Literals: mostly small, and often at the edges where rewrites go wrong.

use super::Generator;
use crate::ir::Scalar;

impl Generator {
    /// A literal that has this type even where nothing around it asks for one.
    pub(super) fn literal(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool => self.chance(50).to_string(),
            Scalar::F32 => format!("{}f", self.float()),
            Scalar::F64 => self.float().into(),
            Scalar::I32 => self.integer(scalar),
            _ => format!("({scalar}){}", self.integer(scalar)),
        }
    }

    /// A literal that takes its type from the other operand.
    pub(super) fn bare_literal(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool => self.literal(scalar),
            _ if scalar.is_float() => self.one_of(["0.0", "-0.0", "1.0", "2.0", "0.5", "3.0"]).into(),
            _ => self.one_of([0, 1, 1, 2, 2, 3, 4, 7, 8, 16]).to_string(),
        }
    }

    fn float(&mut self) -> &'static str {
        match self.chance(80) {
            true => self.one_of(["0.0", "1.0", "-1.0", "0.5", "1.5", "2.0", "-2.5", "0.1", "7.25"]),
            false => self.one_of(["-0.0", "nan", "inf", "-inf", "1e-3", "3e38", "1e-45", "16777216.0"]),
        }
    }

    fn integer(&mut self, scalar: Scalar) -> String {
        let (least, greatest) = scalar.range();
        match self.below(12) {
            0 => self.one_of([least, least + 1, greatest - 1, greatest, scalar.bits().into()]).to_string(),
            1 => format!("{:#x}", self.one_of([0xf, 0x55, greatest / 2 + 1, greatest])),
            2 | 3 if scalar.is_signed() => format!("-{}", 1 + self.below(8)),
            _ => self.below(10).to_string(),
        }
    }
}
