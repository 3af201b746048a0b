//! `exp`, `log` and their kind on vectors of float32, from the template `maths.h`.

use super::helpers::{Helpers, parameter};
use super::spelling::call;
use crate::ir::{Op, Scalar, Type};

const TEMPLATE: &str = include_str!("../maths.h");
const SECTION_START: &str = "/* == ";

/// The section that this one needs, if any, and its text.
fn section(name: &str) -> Option<(Option<&'static str>, &'static str)> {
    TEMPLATE.split(SECTION_START).skip(1).find_map(|section| {
        let (heading, text) = section.split_once(" */\n")?;
        let (own, needed) = heading.split_once(" needs ").map_or((heading, None), |(own, other)| (own, Some(other)));
        (own == name).then_some((needed, text))
    })
}

impl Helpers {
    /// A call of the function, if the template has it. The host computes a vector that has any unusual lane.
    pub fn in_template(&mut self, op: Op, operands: &[Type], ty: Type, args: &[String]) -> Option<String> {
        let Op::Builtin(builtin) = op else { return None };
        let name = builtin.row().name;
        section(name).filter(|_| ty.scalar == Scalar::F32 && ty.lanes.is_power_of_two())?;
        let (args, operands) = self.all_as_vectors(operands, args, ty);
        Some(self.apply(name, (&operands, ty), &args, |helpers| {
            helpers.paste(name, ty);
            let (floats, mask) = (helpers.ty(ty), Type { scalar: Scalar::I32, ..ty });
            let (by_host, parameters) =
                (format!("{name}_by_host_{floats}"), Vec::from_iter((0..args.len()).map(parameter)));
            helpers.define_apart(&by_host, &vec![floats.clone(); args.len()], &floats, |helpers| {
                helpers.loop_over_lanes(op, &operands, ty)
            });
            format!(
                "{} is_unusual;\nconst {floats} result = usual_{name}_{floats}({}, &is_unusual);\n\
                 return LIKELY(!{}) ? result : {};",
                helpers.ty(mask),
                parameters.join(", "),
                helpers.any(mask, "is_unusual"),
                call(&by_host, &parameters),
            )
        }))
    }

    /// The body of a function of the scalar `a`, for the two functions that are too short to be worth a call of the host.
    pub fn scalar_in_template(&mut self, name: &str, by_host: &str) -> Option<String> {
        ["exp", "log"].contains(&name).then(|| {
            self.paste(name, Type::of(Scalar::F32).with_lanes(4));
            format!(
                "i32x4 is_unusual;\nconst f32x4 result = usual_{name}_f32x4((f32x4){{a, a, a, a}}, &is_unusual);\n\
                 return LIKELY(!is_unusual[0]) ? result[0] : {by_host};"
            )
        })
    }

    fn paste(&mut self, name: &str, ty: Type) {
        let (needed, text) = section(name).expect("a section needs only one that is there");
        if !self.is_new(&format!("section {name} for {ty}")) {
            return;
        }
        needed.into_iter().for_each(|needed| self.paste(needed, ty));
        let mut text = String::from(text);
        for (word, scalar) in [("F32", Scalar::F32), ("F64", Scalar::F64), ("I32", Scalar::I32), ("U32", Scalar::U32)] {
            text = text.replace(word, &self.ty(Type { scalar, ..ty }));
        }
        self.text += &text;
    }
}
