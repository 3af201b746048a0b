//! Generates two parsers from `grammar/`: one that stops at the first error, and one that recovers.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    for variant in ["strict", "recovering"] {
        lalrpop::Configuration::new()
            .set_in_dir("grammar")
            .set_out_dir(out.join(variant))
            .set_features([variant.into()])
            .emit_rerun_directives(true)
            .process()?;
    }
    Ok(())
}
