//! The control-flow graph and the dominator tree, as the figures that `graph.html` draws.

use serde_json::{Value, json};

use crate::analysis::cfg::Cfg;
use crate::diagnostic::{Sources, words};
use crate::ir::{FuncId, Program};
use crate::limits;
use crate::report::figure::Figure;
use crate::views;

const MOST_FUNCTIONS: usize = 12;

/// For each of the two views, the numbers of its figures, and in place of those that are left out, why.
pub fn graphs(program: &Program, entry: Option<FuncId>, sources: &Sources, figures: &mut Vec<Figure>) -> Value {
    let mut shown = [vec![], vec![]];
    let mut drawn = Vec::new();
    for id in entry.into_iter().chain(program.ids().filter(|&id| Some(id) != entry)).take(MOST_FUNCTIONS) {
        drawn.push((id, Cfg::of(&program[id]).blocks.len()));
    }
    let small: Vec<FuncId> = drawn.iter().filter(|each| each.1 <= limits::DRAWN_BLOCKS).map(|each| each.0).collect();
    for (view, shown) in ["cfg", "dom"].into_iter().zip(&mut shown) {
        let mut pictures = views::find(view).expect("both views exist").pictures(program, &small, sources).into_iter();
        for &(id, blocks) in &drawn {
            let name = &program[id].name;
            shown.push(match if small.contains(&id) { pictures.next() } else { None } {
                Some(Ok(picture)) => {
                    figures.push(Figure::of(name, &picture.graphs[0]));
                    json!(figures.len() - 1)
                }
                Some(Err(error)) => json!(format!("`{name}` is not drawn: {}.", error.message)),
                None => {
                    let (blocks, most) = (words::count(blocks, "block"), limits::DRAWN_BLOCKS);
                    json!(format!(
                        "`{name}` has {blocks}, and at most {most} are drawn. `irlang show {view}` lists them."
                    ))
                }
            });
        }
    }
    if let more @ 1.. = program.functions.len().saturating_sub(MOST_FUNCTIONS) {
        let note = format!("Not drawn: {}.", words::count(more, "more function"));
        shown.iter_mut().for_each(|shown| shown.push(json!(note)));
    }
    json!({ "cfg": shown[0], "dom": shown[1] })
}
