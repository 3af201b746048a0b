//! Which pairs of a nest's variables are drawn: each with the next one in, once the pieces of a split loop are rejoined.

use crate::analysis::Facts;
use crate::ir::{Id, Stmt, StmtId, StmtKind, VarId};

/// How many of a nest's innermost loops are looked at.
const MOST_INNERMOST: usize = 32;

pub struct Plane {
    pub axes: [VarId; 2],
    /// The loops that move along either axis, outermost first. A point is one iteration of the last.
    pub loops: Vec<StmtId>,
    /// The loop of which each iteration is a tile.
    pub tile_loop: Option<StmtId>,
}

/// A variable, and the loops that it stands for. The outermost of those is the first.
struct Axis {
    var: VarId,
    loops: Vec<StmtId>,
}

pub fn of_nest(facts: &Facts, root: VarId, most: usize) -> Vec<Plane> {
    let outline = facts.outline();
    let Some(root) = outline.declaration(root) else { return vec![] };
    let nest = &facts.statements[root.index()..outline[root].end.index()];
    let loops = Vec::from_iter(nest.iter().filter(|stmt| matches!(stmt.kind, StmtKind::For(_))).map(|stmt| stmt.id));
    let mut planes: Vec<Plane> = Vec::new();
    let is_innermost = |&index: &usize| loops.get(index + 1).is_none_or(|&next| next >= outline[loops[index]].end);
    for index in (0..loops.len()).filter(is_innermost).take(MOST_INNERMOST) {
        let mut axes = axes_around(facts, nest, loops[index], true);
        if axes.len() < 2 {
            axes = axes_around(facts, nest, loops[index], false);
        }
        for pair in axes.windows(2) {
            let (rows, columns) = (&pair[0], &pair[1]);
            if planes.len() < most && planes.iter().all(|plane| plane.axes != [rows.var, columns.var]) {
                let loops = loops.iter().copied().filter(|id| rows.loops.contains(id) || columns.loops.contains(id));
                let tile_loop = Some(columns.loops[0]).filter(|first| rows.loops.iter().any(|id| id > first));
                planes.push(Plane { axes: [rows.var, columns.var], loops: loops.collect(), tile_loop });
            }
        }
    }
    planes
}

/// The axes of the statements in an innermost loop, outermost first.
fn axes_around(facts: &Facts, nest: &[&Stmt], innermost: StmtId, rejoins: bool) -> Vec<Axis> {
    let (outline, mut axes) = (facts.outline(), Vec::new());
    for stmt in nest.iter().take_while(|stmt| stmt.id < outline[innermost].end) {
        let (var, start) = match &stmt.kind {
            StmtKind::For(header) if outline.extent(stmt.id).contains(&innermost) => {
                axes.push(Axis { var: header.var, loops: vec![stmt.id] });
                (header.var, Some(header.min))
            }
            &StmtKind::Let { var, .. } if outline[stmt.id].block_end > innermost => (var, None),
            _ => continue,
        };
        // `let x` stands for the loops `x.o` and `x.i`, and `for (i, ii*4, 4)` for itself and `ii`.
        let is_piece = |axis: &Axis| {
            let is_in_start = |start| facts.ir.find(start, |expr| facts.ir.as_var(expr) == Some(axis.var)).is_some();
            let (piece, whole) = (stem(&facts.ir[axis.var].name), stem(&facts.ir[var].name));
            axis.var == var || piece != whole && piece.starts_with(whole) && start.is_none_or(is_in_start)
        };
        let pieces = Vec::from_iter((0..axes.len()).filter(|&index| is_piece(&axes[index])));
        if rejoins && pieces.len() > 1 {
            for &index in pieces[1..].iter().rev() {
                let loops = axes.remove(index).loops;
                axes[pieces[0]].loops.extend(loops);
            }
            axes[pieces[0]].var = var;
        }
    }
    axes
}

/// A name without the number that tells it from others: `x` for `x.1`.
fn stem(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => stem,
        _ => name,
    }
}
