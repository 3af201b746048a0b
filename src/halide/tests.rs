use super::{Hints, import};
use crate::diagnostic::Sources;

/// Imports a text, and fails if an error has no place in it.
fn read(text: String) -> bool {
    let mut sources = Sources::default();
    let source = sources.add("p.stmt", text).unwrap();
    let Err(errors) = import(&source, Hints::default().alone()) else { return true };
    assert!(errors[0].code.is_some() && sources.containing(errors[0].span()).is_some(), "{errors:?}");
    false
}

#[test]
fn a_dump_damaged_at_any_line_gets_a_diagnostic_or_is_still_a_program() {
    let forms: toml::Table = toml::from_str(include_str!("../../tests/halide/forms.toml")).unwrap();
    let mut dumps: Vec<&str> =
        forms["form"].as_array().unwrap().iter().map(|it| it["dump"].as_str().unwrap()).collect();
    dumps.retain(|dump| !dump.contains("Lowering after"));
    dumps.push(include_str!("../../tests/halide/blur/pipeline.stmt"));
    for dump in dumps {
        let lines: Vec<&str> = dump.lines().collect();
        for (number, line) in lines.iter().enumerate() {
            let with = |damaged: &str| [&lines[..number], &[damaged], &lines[number + 1..]].concat().join("\n");
            let (first, second) = line.split_at(line.len() / 2);
            for damaged in ["", first, second, &format!("{second}{first}")] {
                read(with(damaged));
            }
            assert!(!read(with(&format!("{line}\n) ? ("))), "{line}");
        }
    }
}
