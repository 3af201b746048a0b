//! Finds the values of float literals, of which a dump prints six decimals: a third is `0.333333f`.

use rustc_hash::FxHashMap;

use super::simple_values::{self, SimpleValue};
use crate::diagnostic::{Code, Diagnostic, Span, words};
use crate::ir::{Guess, Scalar};

/// Below this, six decimals leave a value uncertain by more than a part in 10,000.
const TOO_SMALL: f64 = 0.005;
/// How many constants a note lists.
const LISTED: usize = 8;

/// Where the lost digits come from.
#[derive(Clone, Default)]
pub enum Constants {
    /// From a simple value, if just one prints so.
    #[default]
    Recovered,
    /// The digits stand as they are.
    Printed,
    /// From the magnitudes of the constants in Halide's C for the same pipeline, in rising order, and else as for `Recovered`.
    InC(Vec<f32>),
}

impl Constants {
    /// Halide's C gives the bits of each float, as in `float_from_bits(1051372203 /* 0.333333 */)`.
    pub fn in_c(path: &str, text: &str) -> Result<Constants, Diagnostic> {
        const CALL: &str = "float_from_bits(";
        if !text.contains(CALL) {
            let error = Diagnostic::error(Code::Input, format!("{path} is not C that Halide wrote"));
            return Err(error.help("`-e stmt,c_source` has a generator write the dump and the C together"));
        }
        let mut all_bits: Vec<u32> = Vec::new();
        for rest in text.split(CALL).skip(1) {
            let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
            all_bits.extend(digits.parse().map(|bits| f32::from_bits(bits).abs().to_bits()));
        }
        all_bits.sort_unstable();
        all_bits.dedup();
        Ok(Constants::InC(all_bits.into_iter().map(f32::from_bits).collect()))
    }

    /// The constants of the C that are near enough to print as `printed`, and perhaps a few more.
    fn near(&self, printed: f64) -> &[f32] {
        let Constants::InC(all) = self else { return &[] };
        let slack = printed.max(1.0) * 1e-6;
        let first_from = |value: f64| all.partition_point(|&constant| f64::from(constant) < value);
        all.get(first_from(printed - slack)..first_from(printed + slack)).unwrap_or_default()
    }
}

/// What the digits of one literal are taken for.
enum Reading {
    /// There is no reason to think that digits were lost.
    AsPrinted,
    FromC(f32),
    Simple(SimpleValue),
    /// Digits may be lost, but less than a part in 10,000.
    Close,
    /// More may be lost. The values that would fit are none, or several.
    Uncertain(Vec<String>),
}

/// The float literals of one dump.
pub struct Literals<'a> {
    constants: &'a Constants,
    /// Halide has long printed what is nearer to zero than this in scientific form, but once printed it as zero.
    has_scientific_form: bool,
    places: FxHashMap<&'a str, usize>,
    /// In the order in which they were first asked for.
    readings: Vec<(&'a str, Span, Reading)>,
}

impl<'a> Literals<'a> {
    pub fn new(constants: &'a Constants, text: &str) -> Literals<'a> {
        let has_scientific_form = ["e-0", "e-1", "e-2", "e-3", "e-4"].iter().any(|exponent| text.contains(exponent));
        Literals { constants, has_scientific_form, places: FxHashMap::default(), readings: vec![] }
    }

    /// The value of an unsigned literal, if a better one is known than its digits give.
    pub fn improved(&mut self, literal: &'a str, ty: Scalar, span: Span) -> Option<f64> {
        let place = match self.places.get(literal) {
            Some(&place) => place,
            None => {
                self.places.insert(literal, self.readings.len());
                self.readings.push((literal, span, self.read(literal.trim_end_matches('f'), ty)));
                self.readings.len() - 1
            }
        };
        match &self.readings[place].2 {
            Reading::FromC(value) => Some(f64::from(*value)),
            Reading::Simple(simple) => Some(simple.value),
            _ => None,
        }
    }

    fn read(&self, digits: &str, ty: Scalar) -> Reading {
        let Ok(printed) = digits.parse::<f64>() else { return Reading::AsPrinted };
        let is_scientific = digits.contains('e');
        // Other digits than Halide prints were written by hand, and are meant as they stand.
        let has_six_decimals = digits.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 6);
        if matches!(self.constants, Constants::Printed) || !(is_scientific || has_six_decimals) {
            return Reading::AsPrinted;
        }
        let rounded = |value: f64| ty.float(ty.float_bits(value));
        let prints_so = |value: f64| match is_scientific {
            true => format!("{value:.6e}") == format!("{printed:.6e}"),
            false if self.has_scientific_form && value != 0.0 && value < 1e-6 => false,
            false => format!("{value:.6}") == digits,
        };
        let mut simple = if is_scientific { vec![] } else { simple_values::near(printed) };
        simple.retain(|candidate| prints_so(rounded(candidate.value)));

        let mut in_c = self.constants.near(printed).to_vec();
        in_c.retain(|&value| prints_so(value.into()));
        match in_c[..] {
            [] => {}
            // The C has only a float32's bits, even of a float64.
            [value] if ty == Scalar::F64 && printed as f32 == value => return Reading::AsPrinted,
            [value] if ty == Scalar::F64 => simple.retain(|candidate| candidate.value as f32 == value),
            [value] => return Reading::FromC(value),
            _ if printed < TOO_SMALL => return Reading::Uncertain(in_c.iter().map(|it| format!("{it:e}")).collect()),
            _ => return Reading::Close,
        }

        let is_power_of_ten = digits.trim_matches(['0', '.']) == "1";
        let neighbours = [(printed as f32).next_down(), (printed as f32).next_up()];
        let is_only_float = ty == Scalar::F32 && !neighbours.into_iter().any(|other| prints_so(other.into()));
        let is_trusted = is_scientific || printed == 0.0 || is_power_of_ten || is_only_float;
        match (simple.len(), &in_c[..]) {
            (0, &[value]) => Reading::FromC(value),
            _ if is_trusted => Reading::AsPrinted,
            (1, _) if rounded(simple[0].value) == rounded(printed) => Reading::AsPrinted,
            (1, _) => Reading::Simple(simple.remove(0)),
            _ if printed >= TOO_SMALL => Reading::Close,
            _ => Reading::Uncertain(simple.into_iter().map(|candidate| candidate.name).collect()),
        }
    }

    /// Says which constants were recovered, and which may be slightly off.
    pub fn note(&self) -> Option<Diagnostic> {
        let (mut recovered, mut close, mut first) = (Vec::new(), Vec::new(), None);
        for (literal, span, reading) in &self.readings {
            match reading {
                Reading::Simple(simple) => recovered.push(format!("`{literal}` as {}", simple.name)),
                Reading::Close => close.push(format!("`{literal}`")),
                _ => continue,
            }
            first.get_or_insert(*span);
        }
        let mut parts = Vec::new();
        if !recovered.is_empty() {
            parts.push(format!("reads {}", some_of(recovered)));
        }
        if !close.is_empty() {
            parts.push(format!("keeps {}, which may be off by up to a part in 10,000", some_of(close)));
        }
        let note = Diagnostic::remark(format!("note: irlang {}", parts.join(", and ")));
        let help = match self.constants {
            Constants::InC(_) => "the C does not settle these: is it for the same pipeline and schedule?",
            _ => "`--constants FILE.cpp` gives the exact bits",
        };
        Some(note.label(first?, "Halide prints only six decimals").help(help))
    }

    /// Stands for all the constants that are too uncertain to run with.
    pub fn guess(&self) -> Option<Guess> {
        let mut uncertain = self.readings.iter().filter_map(|(literal, span, reading)| match reading {
            Reading::Uncertain(fitting) => Some((literal, *span, fitting)),
            _ => None,
        });
        let (literal, span, fitting) = uncertain.next()?;
        let mut doubt = match fitting.is_empty() {
            true => format!("`{literal}` has lost too many digits to show its value"),
            false => format!("`{literal}` could be {}", words::list(fitting, "or")),
        };
        let others: Vec<String> = uncertain.map(|other| format!("`{}`", other.0)).collect();
        if !others.is_empty() {
            doubt += &format!("; {} cannot be trusted either", some_of(others));
        }
        let is_missing = literal.trim_end_matches('f').parse().is_ok_and(|it| self.constants.near(it).is_empty());
        let exact = match self.constants {
            Constants::InC(_) if is_missing => {
                "the C has no such constant, so give the C for this very pipeline and schedule"
            }
            Constants::InC(_) => "the C does not settle it, so write the full value into the dump",
            _ => "read the dump with `--constants FILE.cpp`, the C that Halide writes with `-e stmt,c_source`",
        };
        Some(Guess { span, doubt, way_out: format!("{exact}; or accept the digits with `--constants printed`") })
    }
}

fn some_of(mut items: Vec<String>) -> String {
    if items.len() > LISTED + 1 {
        let rest = items.split_off(LISTED);
        items.push(format!("{} more", rest.len()));
    }
    words::list(items, "and")
}
