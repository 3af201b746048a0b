//! Generates two parsers from `grammar/`, and lists the files that are built in: the benchmark suite, the examples and the
//! Python library.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

const SUITE: &str = "src/suite/programs";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    // One parser stops at the first error, and the other recovers.
    for variant in ["strict", "recovering"] {
        lalrpop::Configuration::new()
            .set_in_dir("grammar")
            .set_out_dir(out.join(variant))
            .set_features([variant.into()])
            .emit_rerun_directives(true)
            .process()?;
    }

    println!("cargo::rerun-if-changed={SUITE}");
    let benchmark = |path: &str, text: String| {
        let (group, name) = path.trim_end_matches(".hir").split_once('/').unwrap_or_default();
        format!("Benchmark {{ name: {name:?}, group: {group:?}, text: {text} }}")
    };
    fs::write(out.join("suite.rs"), table(SUITE, &["hir"], benchmark)?)?;

    // Python leaves caches in these two folders, which must not cause a build. So a new file there is noticed only once
    // this one is touched, and a test says so.
    let pair = |path: &str, text: String| format!("({path:?}, {text})");
    fs::write(out.join("examples.rs"), table("examples", &["hir", "stmt", "repl", "rules", "py", "ipynb"], pair)?)?;
    fs::write(out.join("python.rs"), table("python/irlang", &["py"], pair)?)?;
    Ok(())
}

/// The Rust text of an array with an `item` for each file that has one of the extensions, made from its path within the
/// folder and an expression for its text.
fn table(folder: &str, extensions: &[&str], item: impl Fn(&str, String) -> String) -> Result<String, Box<dyn Error>> {
    let mut table = String::from("[\n");
    for file in files_in(Path::new(folder))? {
        if extensions.iter().any(|extension| file.extension().is_some_and(|own| own == *extension)) {
            let within = file.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
            println!("cargo::rerun-if-changed={folder}/{within}");
            let path = format!("/{folder}/{within}");
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))");
            table += &format!("    {},\n", item(&within, text));
        }
    }
    Ok(table + "]\n")
}

/// The files at any depth, in order, without hidden ones.
fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        }
        if entry.path().is_dir() { files.extend(files_in(&entry.path())?) } else { files.push(entry.path()) }
    }
    files.sort();
    Ok(files)
}
