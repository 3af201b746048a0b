//! The C helpers that load and store vectors whose lanes are not neighbours. [`super::gathers`] chooses among them.

use super::helpers::Helpers;
use super::instructions::on_x86;
use super::spelling::{self, call, scalar};
use super::vectors::vector;
use crate::ir::{Scalar, Source, Type};

/// Up to this stride, it is quicker to load all the elements in between and shuffle.
const SHORT_STRIDE: u32 = 4;

/// The end of the name of a helper for this stride.
fn suffix(stride: i32) -> String {
    format!("{}{}", if stride < 0 { "back" } else { "by" }, stride.unsigned_abs())
}

impl Helpers {
    pub fn gather(&mut self, ty: Type, pointer: &str, indices: &str) -> String {
        let (name, index_type) = (self.ty(ty), self.ty(Type { scalar: Scalar::I32, ..ty }));
        let function = format!("gather_{name}");
        self.define(&function, &[format!("const {} *", scalar(ty.scalar)), index_type], &name, |helpers| {
            let by_lanes = format!("return {};", vector(&name, (0..ty.lanes).map(|lane| format!("a[(u32)b[{lane}]]"))));
            let (each, words) = (4 / ty.scalar.bytes(), Type { scalar: Scalar::U32, ..ty });
            if ty.lanes != 16 || each == 0 {
                return by_lanes;
            } else if each > 1 {
                // The instruction loads only whole words. The aligned one around an element is on the same page.
                let (indices, bits) = (helpers.ty(words), ty.scalar.bytes() * 8);
                let loaded = helpers.gather(words, "(const u32 *)(a - skew)", &format!("(i32x16)(from_word / {each})"));
                let statements = format!(
                    "const u32 skew = (uintptr_t)a % 4 / sizeof *a;\nconst {indices} from_word = ({indices})b + skew;\nreturn {};",
                    helpers.resized(words, ty, &format!("({loaded} >> from_word % {each} * {bits})"))
                );
                return on_x86(words, &statements, &by_lanes);
            }
            // The last operand tells the compiler that any of the buffer may be read.
            let instruction = format!(
                "{name} result = {{0}};\nu16 on = 0xffff;\n\
                 __asm__(\"vpgatherdd (%2,%3,4), %0%{{%1%}}\" : \"+&v\"(result), \"+Yk\"(on) : \"r\"(a), \"v\"(b), \"m\"(WHOLE(a)));\n\
                 return result;"
            );
            on_x86(ty, &instruction, &by_lanes)
        });
        call(&function, &[pointer, indices])
    }

    /// `address` is that of the first lane. Nothing is read beyond the last.
    pub fn load_strided(&mut self, ty: Type, stride: i32, address: &str) -> String {
        if stride == 1 {
            return self.dense(ty, address, None);
        }
        let (name, lanes) = (self.ty(ty), i64::from(ty.lanes));
        let offsets = Vec::from_iter((0..lanes).map(|lane| lane * i64::from(stride)));
        let function = format!("load_{name}_{}", suffix(stride));
        self.define(&function, &[format!("const {} *", scalar(ty.scalar))], &name, |helpers| {
            if !(1..=SHORT_STRIDE).contains(&stride.unsigned_abs()) {
                return format!("return {};", vector(&name, offsets.iter().map(|offset| format!("a[{offset}ll]"))));
            }
            let (lowest, highest) = (offsets[offsets.len() - 1].min(0), offsets[offsets.len() - 1].max(0));
            let starts =
                Vec::from_iter((lowest..=highest).step_by(lanes as usize).map(|at| at.min(highest + 1 - lanes)));
            let loads = Vec::from_iter(starts.iter().map(|start| helpers.dense(ty, &format!("a + {start}"), None)));
            let source = |&offset: &i64| {
                let operand = ((offset - lowest) / lanes) as usize;
                Source { operand, lane: (offset - starts[operand]) as usize }
            };
            let sources = Vec::from_iter(offsets.iter().map(source));
            format!("return {};", helpers.shuffle(&vec![ty; loads.len()], &loads, &sources))
        });
        call(&function, &[address])
    }

    pub fn store_strided(&mut self, ty: Type, stride: i32, address: &str, value: &str) -> String {
        if stride == 1 {
            return self.dense(ty, address, Some(value));
        }
        let (name, lanes) = (self.ty(ty), usize::from(ty.lanes));
        let function = format!("store_{name}_{}", suffix(stride));
        self.define(&function, &[format!("{} *", scalar(ty.scalar)), name.clone()], "void", |helpers| {
            let each = Vec::from_iter((0..lanes).map(|lane| format!("a[{}ll] = b[{lane}];", lane as i64 * i64::from(stride))));
            if spelling::bytes(ty) != 64 || !(2..=SHORT_STRIDE as i32).contains(&stride) {
                return each.join("\n");
            }
            // AVX-512 can store some lanes of a register, and leave the elements under the others alone.
            let (stride, mut masked) = (stride as usize, Vec::new());
            for start in (0..stride).map(|register| register * lanes) {
                let sources = Vec::from_iter((start..start + lanes).map(|at| Source { operand: 0, lane: at / stride }));
                let on = (0..lanes).filter(|lane| (start + lane) % stride == 0).fold(0_u64, |on, lane| on | 1 << lane);
                let (spread, bits) = (helpers.shuffle(&[ty], &["b".into()], &sources), ty.scalar.bytes() * 8);
                masked.push(format!(
                    "__asm__(\"vmovdqu{bits} %1, %0%{{%2%}}\" : \"+m\"(*({name}_anywhere *)(a + {start})) : \"v\"({spread}), \"Yk\"({on:#x}ull));"
                ));
            }
            on_x86(ty, &masked.join("\n"), &each.join("\n"))
        });
        call(&function, &[address, value])
    }

    /// The name of a function of the run, the buffer and its length, a `struct lanes`, and whether those are proved safe.
    pub fn load_clamped(&mut self, ty: Type, stride: i32) -> String {
        let (name, reach) = (self.ty(ty), i64::from(stride) * i64::from(ty.lanes - 1));
        let function = format!("load_clamped_{name}_{}", suffix(stride));
        let near_edge = if stride == 1 {
            self.load_at_edge(ty) + "(a, b, c, p3)"
        } else {
            self.load_some(ty) + "(a, b, c, p3, NULL)"
        };
        let all = self.load_strided(ty, stride, &format!("&b[p4 ? first : checked(a, first, {reach}, c)]"));
        self.define(&function, &[&lane_parameters(ty, "const ")[..], &["int".into()]].concat(), &name, |_| {
            format!(
                "const i32 first = (u32)p3.first + (u32)p3.offset;\n\
                 return LIKELY(is_unclamped(p3, {reach})) ? {all} : {near_edge};"
            )
        });
        function
    }

    /// The name of the function for clamped neighbours at an edge. It loads the last whole vector before the edge, and
    /// slides that between two others, which repeat its ends.
    fn load_at_edge(&mut self, ty: Type) -> String {
        let (name, lanes, some) = (self.ty(ty), ty.lanes, self.load_some(ty));
        let function = format!("load_at_edge_{name}");
        self.define_apart(&function, &lane_parameters(ty, "const "), &name, |helpers| {
            let [before, after] = [0, lanes - 1].map(|lane| helpers.broadcast(ty, &format!("inside[{lane}]")));
            format!(
                "const i64 start = p3.first < p3.low ? p3.low : (i64)p3.high + 1 - {lanes}, slide = p3.first - start;\n\
                 const int is_plain = (i64)p3.high - p3.low >= {lanes} && p3.first <= INT32_MAX - {lanes};\n\
                 if (!is_plain || !fits(start + p3.offset, 0, {lanes} - 1, c)) return {some}(a, b, c, p3, NULL);\n\
                 const {name} inside = {}, row[] = {{{before}, inside, {after}}};\n\
                 const i64 first = slide < -{lanes} ? 0 : slide > {lanes} ? 2 * {lanes} : slide + {lanes};\n\
                 return {};",
                helpers.dense(ty, "b + (start + p3.offset)", None),
                helpers.dense(ty, &format!("(const {} *)row + first", scalar(ty.scalar)), None),
            )
        });
        function
    }

    /// The name of the function that loads the lanes that are on, one at a time. With no flags, all are on.
    pub fn load_some(&mut self, ty: Type) -> String {
        let (name, function) = (self.ty(ty), format!("load_some_{}", self.ty(ty)));
        let parameters = [&lane_parameters(ty, "const ")[..], &["const u1 *".into()]].concat();
        self.define_apart(&function, &parameters, &name, |_| {
            format!(
                "{name} result = {{0}};\n{} result[lane] = b[lane_index(a, p3, lane, c)];\nreturn result;",
                lanes_that_are_on(ty)
            )
        });
        function
    }

    pub fn store_some(&mut self, ty: Type) -> String {
        let (name, function) = (self.ty(ty), format!("store_some_{}", self.ty(ty)));
        let parameters = [&lane_parameters(ty, "")[..], &["const u1 *".into(), name]].concat();
        self.define_apart(&function, &parameters, "void", |_| {
            format!("{} b[lane_index(a, p3, lane, c)] = p5[lane];", lanes_that_are_on(ty))
        });
        function
    }
}

fn lane_parameters(ty: Type, qualifier: &str) -> [String; 4] {
    ["struct run *".into(), format!("{qualifier}{} *", scalar(ty.scalar)), "i64".into(), "struct lanes".into()]
}

fn lanes_that_are_on(ty: Type) -> String {
    format!("for (int lane = 0; lane < {}; lane++) if (!p4 || p4[lane])", ty.lanes)
}
