//! What `irlang compare` prints: whether two runs gave the same, and their profiles side by side.

use super::counters::percentage;
use super::profile::{self, Columns, Grid, with_share};
use crate::compare;
use crate::diagnostic::words::{self, grouped};
use crate::engine::PartKind;
use crate::profile::Profile;
use crate::profile::outputs::{ComparedBuffer, Difference, Outputs};

const SIDES: [&str; 2] = ["A", "B"];

pub fn verdict(outputs: &Outputs) -> String {
    let mut text = String::from(match outputs.are_same() {
        true if outputs.buffers.is_empty() && outputs.printed_lines == 0 => {
            "same: neither prints anything, and they leave their buffers alike\n"
        }
        true => "same: the outputs agree bit for bit on this input, which is a test and not a proof\n",
        false => "different: the outputs do not agree on this input\n",
    });
    text.extend(outputs.buffers.iter().map(buffer));
    if let Some(difference) = &outputs.printed_difference {
        let [a, b] =
            difference.texts.each_ref().map(|text| text.as_ref().map_or("nothing".into(), |it| format!("`{it}`")));
        text += &format!("  printed line {}: {a} in A, {b} in B\n", grouped(difference.line as u64));
    } else if outputs.printed_lines > 0 {
        text += &format!("  printed: no difference in {}\n", words::count(outputs.printed_lines, "line"));
    }
    text
}

fn buffer(buffer: &ComparedBuffer) -> String {
    let (name, all) = (&buffer.name, words::count(buffer.elements, "element"));
    if buffer.is_lost {
        return format!("  `{name}`: only one of them frees it\n");
    }
    let (Some(first), Some(largest)) = (&buffer.first, &buffer.largest) else {
        return format!("  `{name}`: no difference in {all}\n");
    };
    let place = |Difference { at, values: [a, b], .. }: &Difference| {
        format!("[{}]: {a} in A, {b} in B", words::joined(at, ", "))
    };
    let mut text = format!("  `{name}`: a difference in {} of {all}\n", grouped(buffer.differing as u64));
    text += &format!("    the first is at {}\n", place(first));
    match &buffer.largest_relative {
        None => text += &format!("    the largest is {}, at {}\n", largest.absolute, place(largest)),
        Some(relative) => {
            text += &format!("    the largest is {:.2e}, at {}\n", largest.absolute, place(largest));
            text += &format!("    the largest relative one is {:.2e}, at {}\n", relative.relative, place(relative));
        }
    }
    text
}

/// `renamed` has the two names of each parameter, by which an output's Func and buffer are matched too.
pub fn profiles(profiles: [&Profile; 2], renamed: &[[&str; 2]]) -> String {
    let mut text = format!("{}\n{}", totals(profiles).text(1), parts(profiles, renamed).text(2));
    if let [Some(a), Some(b)] = profiles.map(|profile| profile.total.cache_misses) {
        let mut rows = vec![["buffer", "misses in A", "misses in B"].map(String::from).to_vec()];
        let named = profiles.map(|profile| profile.buffers.iter().map(|it| (it.name.clone(), it)).collect());
        for (name, buffers) in matched(named, renamed) {
            let [a, b] = [(buffers[0], a), (buffers[1], b)].map(|(buffer, total)| {
                buffer.and_then(|buffer| buffer.cache_misses).map_or("-".into(), |own| with_share(own, total))
            });
            rows.push(vec![name, a, b]);
        }
        text += &format!("\n{}", Grid(rows).text(1));
    }
    text
}

fn totals([a, b]: [&Profile; 2]) -> Grid {
    let mut rows = vec![["", "A", "B", ""].map(String::from).to_vec()];
    for counter in compare::counters(Some(&a.counters), &b.counters) {
        let change = percentage(&counter).map(|share| format!("({share})")).unwrap_or_default();
        rows.push(vec![counter.name.into(), grouped(counter.before.unwrap_or(0)), grouped(counter.after), change]);
    }
    Grid(rows)
}

/// Two rows for each part. One that a side lacks, as it does a Func that it inlines, has dashes there.
fn parts(profiles: [&Profile; 2], renamed: &[[&str; 2]]) -> Grid {
    let columns = Columns::of(&profiles);
    let mut rows = vec![[vec![String::new(); 2], columns.heading()].concat()];
    let named = profiles.map(|profile| {
        // Loops with one name are matched in the order of the text.
        let mut parts = Vec::from_iter(&profile.parts);
        parts.sort_by_key(|row| (row.kind == PartKind::Function, row.line));
        parts.into_iter().map(|row| (profile::name(row), row)).collect()
    });
    for (mut name, parts) in matched(named, renamed) {
        for side in 0..2 {
            let cells = match parts[side] {
                Some(row) => columns.cells(&row.work, row.elements.as_ref(), &profiles[side].total),
                None => vec!["-".into(); columns.heading().len()],
            };
            rows.push([vec![std::mem::take(&mut name), SIDES[side].into()], cells].concat());
        }
    }
    Grid(rows)
}

/// Each name in either list, with what each list has under it.
fn matched<T>([first, mut second]: [Vec<(String, T)>; 2], renamed: &[[&str; 2]]) -> Vec<(String, [Option<T>; 2])> {
    let mut all = Vec::new();
    for (name, item) in first {
        let wanted = renamed.iter().find(|names| names[0] == name).map_or(&*name, |names| names[1]);
        let other = second.iter().position(|other| other.0 == wanted).map(|at| second.remove(at).1);
        all.push((name, [Some(item), other]));
    }
    all.extend(second.into_iter().map(|(name, item)| (name, [None, Some(item)])));
    all
}
