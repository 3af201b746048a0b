//! The values that people write in image pipelines, as candidates for a literal that has lost digits.
//!
//! The list is short on purpose. Of the literals between 0.001 and 0.005, about one in fourteen is within rounding of a
//! candidate by chance, and every further candidate would explain more constants wrongly.

use std::f64::consts::{E, FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LN_10, LOG2_E, PI, SQRT_2, TAU};

/// A little more than rounding to six decimals can move a value.
const TOLERANCE: f64 = 1e-6;

const NAMED: [(&str, f64); 15] = [
    ("pi", PI),
    ("2*pi", TAU),
    ("pi/2", FRAC_PI_2),
    ("pi/4", FRAC_PI_4),
    ("pi/180", PI / 180.0),
    ("180/pi", 180.0 / PI),
    ("1/pi", FRAC_1_PI),
    ("1/(2*pi)", 1.0 / TAU),
    ("e", E),
    ("sqrt(2)", SQRT_2),
    ("1/sqrt(2)", FRAC_1_SQRT_2),
    ("sqrt(3)", 1.732_050_807_568_877_2),
    ("log(2)", LN_2),
    ("1/log(2)", LOG2_E),
    ("log(10)", LN_10),
];

pub struct SimpleValue {
    pub name: String,
    pub value: f64,
}

/// The distinct candidates that might print as `printed`, each under its simplest name.
pub fn near(printed: f64) -> Vec<SimpleValue> {
    let mut found: Vec<SimpleValue> = Vec::new();
    let mut offer = |value: f64, name: &dyn Fn() -> String| {
        if (value - printed).abs() < TOLERANCE && found.iter().all(|earlier| earlier.value != value) {
            found.push(SimpleValue { name: name(), value });
        }
    };
    let short_decimal = (printed * 1e4).round() / 1e4;
    offer(short_decimal, &|| short_decimal.to_string());
    for denominator in (2..=100).chain([128, 255, 256, 512, 1024]).map(f64::from) {
        let numerator = (printed * denominator).round();
        offer(numerator / denominator, &|| format!("{numerator}/{denominator}"));
    }
    for divisor in divisors() {
        offer(1.0 / f64::from(divisor), &|| format!("1/{divisor}"));
    }
    for (name, value) in NAMED {
        offer(value, &|| name.into());
    }
    found
}

/// The larger numbers by which pipelines divide, which Halide turns into multiplications.
fn divisors() -> impl Iterator<Item = u32> {
    let areas_of_boxes = (9..=32).flat_map(|width| (width..=32).map(move |height| width * height));
    let sums_of_bytes = (2..=4).map(|count| count * 255);
    let ranges_of_samples = (9..=20).flat_map(|bits| [(1 << bits) - 1, 1 << bits]);
    (101..=256).chain(areas_of_boxes).chain(sums_of_bytes).chain(ranges_of_samples)
}
