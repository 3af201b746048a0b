fn main() {
    for f in std::env::args().skip(1) {
        let mut s = irlang::diagnostic::Sources::default();
        let src = s.add(&f, std::fs::read_to_string(&f).unwrap()).unwrap();
        match irlang::check::compile(&src) {
            Ok(p) => {
                irlang::ir::verify::verify(&p).unwrap();
                print!("{p}")
            }
            Err(es) => {
                for e in es {
                    print!("{}", anstream::adapter::strip_str(&irlang::diagnostic::render(&e, &s)))
                }
            }
        }
    }
}
