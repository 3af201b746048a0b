//! Using irlang as a library: `cargo run --example library`.

use irlang::{Error, Inputs, Program};

const SOURCE: &str = "
func main(n: int32, scale: int32 = 3) {
  var total = 0
  for (i, 0, n) {
    total = total + (i*i + scale*scale)*(i*i + scale)
  }
  print(total)
}";

fn main() -> Result<(), Error> {
    let before = Program::parse("total.hir", SOURCE)?;
    let after = before.apply("cse,licm")?;
    println!("{after}");

    let inputs = Inputs::default().arg("n", 100);
    for (name, program) in [("before", before), ("after", after)] {
        let run = program.run(&inputs)?;
        println!("{name}: printed {} in {} operations", run.output.trim_end(), run.counters.ops);
    }
    Ok(())
}
