//! Types, and how a scalar of each is held in 64 bits.

use std::fmt;

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 11] = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64];

    pub fn name(self) -> &'static str {
        ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64"]
            [self as usize]
    }

    pub fn named(name: &str) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|scalar| scalar.name() == name).or((name == "uint1").then_some(Bool))
    }

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Bool => 1,
            I8 | U8 => 8,
            I16 | U16 => 16,
            I32 | U32 | F32 => 32,
            I64 | U64 | F64 => 64,
        }
    }

    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    /// The unsigned type of the same width; other types are their own.
    pub fn unsigned(self) -> Scalar {
        match self {
            I8 => U8,
            I16 => U16,
            I32 => U32,
            I64 => U64,
            other => other,
        }
    }

    /// The least and greatest value of an integer type or `bool`.
    pub fn range(self) -> (i128, i128) {
        let values = 1i128 << self.bits();
        if self.is_signed() { (-values / 2, values / 2 - 1) } else { (0, values - 1) }
    }

    pub fn holds(self, value: i128) -> bool {
        let (least, greatest) = self.range();
        (least..=greatest).contains(&value)
    }

    /// Cuts `bits` to this width. Signed integers are held sign-extended, and all else zero-extended.
    #[inline]
    pub fn wrap(self, bits: u64) -> u64 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
    }

    /// The number that the bits of an integer or `bool` stand for.
    #[inline]
    pub fn integer(self, bits: u64) -> i128 {
        if self.is_signed() { (bits as i64).into() } else { bits.into() }
    }

    /// The number that the bits of a float stand for.
    #[inline]
    pub fn float(self, bits: u64) -> f64 {
        if self == F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    /// The bits of the float of this type that is nearest to `value`.
    #[inline]
    pub fn float_bits(self, value: f64) -> u64 {
        if self == F32 { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    /// The same value, with every NaN made the positive quiet one.
    pub fn canonical(self, bits: u64) -> u64 {
        match self {
            F32 if self.float(bits).is_nan() => 0x7fc0_0000,
            F64 if self.float(bits).is_nan() => 0x7ff8_0000_0000_0000,
            _ => bits,
        }
    }

    /// The value as `print` writes it.
    pub fn show(self, bits: u64) -> String {
        match self {
            Bool => (bits != 0).to_string(),
            F32 => format!("{:?}", f32::from_bits(bits as u32)),
            F64 => format!("{:?}", f64::from_bits(bits)),
            _ => self.integer(bits).to_string(),
        }
    }

    /// Reads a value as it is written in `--arg` or a CSV cell.
    pub fn read(self, text: &str) -> Option<u64> {
        match self {
            Bool => match text.to_ascii_lowercase().as_str() {
                "true" | "1" => Some(1),
                "false" | "0" => Some(0),
                _ => None,
            },
            F32 => self.read_float(text).or_else(|| self.read_float(text.strip_suffix('f')?)),
            F64 => self.read_float(text),
            _ => read_integer(text).filter(|&value| self.holds(value)).map(|value| value as u64),
        }
    }

    /// Rounds once, straight to this type. A finite number that is too large for it is refused.
    pub fn read_float(self, text: &str) -> Option<u64> {
        let bits =
            if self == F32 { text.parse::<f32>().ok()?.to_bits().into() } else { text.parse::<f64>().ok()?.to_bits() };
        let overflowed = self.float(bits).is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        (!overflowed).then(|| self.canonical(bits))
    }
}

/// A decimal or `0x` integer, with its sign.
pub fn read_integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|value| sign * i128::from(value)),
        // Nearly every number fits in 64 bits, which are much quicker to work out.
        None => text.parse::<i64>().map(i128::from).or_else(|_| text.parse()).ok(),
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A scalar, a vector, or a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    pub scalar: Scalar,
    /// How many `ref<...>` surround the scalar.
    pub refs: u8,
    pub lanes: u16,
}

impl Type {
    pub const BOOL: Type = Type::of(Bool);
    pub const INT32: Type = Type::of(I32);
    /// The type of a call that returns nothing.
    pub const UNIT: Type = Type::BOOL.with_lanes(0);

    pub const fn of(scalar: Scalar) -> Type {
        Type { scalar, refs: 0, lanes: 1 }
    }

    pub const fn with_lanes(self, lanes: u16) -> Type {
        Type { lanes, ..self }
    }

    /// The type of one lane.
    pub fn lane(self) -> Type {
        self.with_lanes(1)
    }

    /// The type of a reference to a buffer of these.
    pub fn reference(self) -> Type {
        Type { refs: self.refs.saturating_add(1), ..self }
    }

    /// What the buffer behind a reference holds.
    pub fn element(self) -> Type {
        Type { refs: self.refs - 1, ..self }
    }

    pub fn is_ref(self) -> bool {
        self.refs > 0
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn is_bool(self) -> bool {
        self.lane() == Type::BOOL
    }

    pub fn is_integer(self) -> bool {
        !self.is_ref() && self.scalar.is_integer()
    }

    pub fn is_float(self) -> bool {
        !self.is_ref() && self.scalar.is_float()
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// The scalar that a lane is stored as.
    pub fn storage(self) -> Scalar {
        if self.is_ref() { U64 } else { self.scalar }
    }

    /// The lanes of a value as `print` writes them.
    pub fn show(self, lanes: &[u64]) -> String {
        let shown: Vec<String> = lanes.iter().map(|&bits| self.scalar.show(bits)).collect();
        if self.is_vector() { format!("<{}>", shown.join(", ")) } else { shown.concat() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::UNIT => f.write_str("nothing"),
            ty if ty.is_ref() => write!(f, "ref<{}>", ty.element()),
            Type { scalar, lanes: 1, .. } => f.write_str(scalar.name()),
            Type { scalar: Bool, lanes, .. } => write!(f, "uint1x{lanes}"),
            Type { scalar, lanes, .. } => write!(f, "{scalar}x{lanes}"),
        }
    }
}
