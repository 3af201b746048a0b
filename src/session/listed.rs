//! A buffer's elements typed in place of a file: `:in a=1,2,3`, `:in m=1,2;3,4` or `:in m=[[1, 2], [3, 4]]`.

use crate::diagnostic::{Code, Diagnostic, words};
use crate::ir::{Extent, Function, Scalar, eval};

/// Whether the text starts as a list of elements does.
pub fn is_list(text: &str) -> bool {
    let first = items(text).next().unwrap_or_default();
    text.starts_with(['[', '{']) || [Scalar::F32, Scalar::F64, Scalar::Bool].iter().any(|ty| ty.read(first).is_some())
}

fn items(row: &str) -> impl Iterator<Item = &str> {
    row.split(|c: char| c.is_whitespace() || ",;[]{}".contains(c)).filter(|item| !item.is_empty())
}

/// The list as `--in` spells it, `values:2x2:1,2,3,4`, in the shape of the entry's parameter `name`.
pub fn recipe(text: &str, entry: &Function, name: &str) -> Result<String, Diagnostic> {
    let refusal = |problem: String| Diagnostic::error(Code::Data, format!("`{}` {problem}", words::excerpt(text)));
    let squeezed: String = text.split_whitespace().collect();
    if [",,", "[,", ";,"].iter().any(|hole| squeezed.contains(hole)) {
        return Err(refusal("has an empty place".into()).help("put one comma between two elements"));
    }
    let rows = text.split([';', ']', '}']).map(|row| Vec::from_iter(items(row)));
    let rows: Vec<Vec<&str>> = rows.filter(|row| !row.is_empty()).collect();
    let width = rows.first().map_or(0, Vec::len);
    if rows.iter().any(|row| row.len() != width) {
        return Err(refusal("has rows of different lengths".into()).help("write rows as `1,2,3;4,5,6`"));
    }
    let (values, count) = (rows.concat().join(","), width * rows.len());
    // A name that is no buffer's gets its error later, as it would with a file.
    let param = entry.params.iter().find(|param| *entry.ir[param.var].name == *name);
    let shape = param.and_then(|param| param.shape.as_deref());
    let fixed = |extent: &Extent| match *extent {
        Extent::Equals(expr) => usize::try_from(eval::evaluate(&entry.ir, expr, &|_| None)?[0]).ok(),
        Extent::Binds(_) => None,
    };
    let stated: Option<Vec<usize>> = shape.and_then(|shape| shape.iter().map(fixed).collect());
    let extents = match (stated, shape.map_or(1, <[_]>::len)) {
        (Some(stated), _) => {
            let needed = stated.iter().fold(1, |product: usize, &extent| product.saturating_mul(extent));
            if needed != count || stated.len() > 1 && rows.len() > 1 && stated[0] != width {
                let (has, needs) = (words::count(rows.len(), "row"), words::joined(&stated, "x"));
                return Err(refusal(format!("has {has} of {width}, but `{name}` is {needs}"))
                    .help(format!("give {}, or `:in {name}=random:{needs}`", words::count(needed, "element"))));
            }
            stated
        }
        (None, 1) => vec![count],
        (None, 2) => vec![width, rows.len()],
        (None, rank) => {
            let ones = "x1".repeat(rank - 2);
            return Err(refusal(format!("does not say what the {rank} extents of `{name}` are"))
                .help(format!("put them first, as in `:in {name}=values:{width}x{}{ones}:...`", rows.len())));
        }
    };
    Ok(format!("values:{}:{values}", words::joined(extents, "x")))
}
