//! What a run tells those who watch it.

use std::io;

use super::{CacheShape, Event, Executable, Limits};
use crate::diagnostic::Sources;
use crate::ir::Program;
use crate::load;

fn parse(text: &str, sources: &mut Sources) -> Program {
    load::from_text("test", text.into(), sources).unwrap()
}

fn misses(shape: &str, text: &str) -> u64 {
    let program = parse(text, &mut Sources::default());
    let executable = Executable::with_cache(&program, Some(shape.parse().unwrap()));
    executable.run(program.default_entry().unwrap(), vec![], &Limits::default(), &mut io::sink()).cache_misses.unwrap()
}

#[test]
fn the_least_recently_used_line_goes() {
    let visit = |lines: &[u32]| {
        let stores: String = lines.iter().map(|line| format!("a[{}] = 1\n", line * 16)).collect();
        format!("allocate a[int32 * 256]\n{stores}")
    };
    assert_eq!(misses("128,2,64", &visit(&[0, 1, 0, 2, 0])), 3);
    assert_eq!(misses("128,2,64", &visit(&[0, 1, 2, 0, 1, 2])), 6);
    assert_eq!(misses("128,1,64", &visit(&[0, 1, 0, 1])), 2);
    assert_eq!(misses("128,1,64", &visit(&[0, 2, 0, 2])), 4);
}

#[test]
fn only_the_lanes_that_reach_memory_count() {
    assert_eq!(misses("32K,8,64", "allocate a[int64 * 64]\nprint(a[ramp(0, 4, 8)])"), 4);
    assert_eq!(misses("32K,8,64", "allocate a[int64 * 64]\nprint((a[ramp(0, 8, 8)] if ramp(0, 1, 8) < 3))"), 3);
    assert_eq!(misses("32K,8,64", "allocate a[int64 * 64]\na[0] = 1\na[-1] = 1"), 1);
}

#[test]
fn buffers_start_on_a_line_and_reuse_released_memory() {
    assert_eq!(misses("32K,8,64", "allocate a[uint8]\nallocate b[uint8]\na[0] = b[0]"), 2);
    assert_eq!(misses("32K,8,64", "for (i, 0, 9) { allocate a[uint8 * 99]; a[0] = a[98] }"), 2);
    assert_eq!(misses("32K,8,64", "for (i, 0, 9) { let a = new uint8[99]; a[0] = a[98] }"), 18);
}

#[test]
fn impossible_caches_are_refused() {
    assert_eq!("32K, 8, 64".parse(), Ok(CacheShape::default()));
    for text in ["", "32K", "0,8,64", "32K,0,64", "32K,8,48", "32K,8,4", "1000,8,64", "1T,8,64", "8,4,8388608T"] {
        assert!(text.parse::<CacheShape>().is_err(), "{text}");
    }
}

#[test]
fn a_watcher_sees_each_lifetime_and_the_run_knows_what_ran() {
    let mut sources = Sources::default();
    let program = parse("let p = new int16[5]\nfor (i, 0, 2) {\n  allocate a[int32 * 3]\n}\nfree p", &mut sources);
    let (executable, mut seen) = (Executable::watched(&program), Vec::new());
    let entry = program.default_entry().unwrap();
    let run = executable.watch(entry, vec![], &Limits::default(), &mut io::sink(), &mut |event| match event {
        Event::Allocate { bytes, steps, .. } => seen.push((steps, bytes as i64)),
        Event::Release { bytes, steps, .. } => seen.push((steps, -(bytes as i64))),
        _ => {}
    });
    assert_eq!(seen, [(0, 10), (1, 12), (1, -12), (2, 12), (2, -12), (2, -10)]);

    assert_eq!(executable.executions(&run), [1, 1, 2, 1].map(Some));
}
