//! The sizes past which input is refused, output is cut short, or a pass leaves code alone.
//! `docs/limits.md` lists them for users.

/// Bytes in one source file.
pub const SOURCE_BYTES: usize = 128 << 20;
/// A parsed file's size in expression nodes, with each statement counted as the nodes that take as much memory.
pub const PROGRAM_SIZE: usize = 64_000_000;
/// Tokens in a Halide dump.
pub const DUMP_TOKENS: usize = 30_000_000;
/// Values in a JSON text.
pub const JSON_VALUES: usize = 16_000_000;
/// Blocks within blocks.
pub const BLOCK_DEPTH: usize = 2_000;
/// The height of an expression's tree, to which each bracket, `let ... in` and operator of a chain adds one.
pub const EXPRESSION_DEPTH: usize = 250_000;
/// Parameters of a function, arguments of a call, and dimensions of a buffer.
pub const LIST_LENGTH: usize = 1_000;
/// Lanes in a vector.
pub const LANES: u16 = 1_024;
/// `ref` within `ref` in a type.
pub const REF_DEPTH: u8 = 32;
/// Elements in a buffer, so that a flat int32 index reaches them all.
pub const BUFFER_ELEMENTS: u64 = i32::MAX as u64;
/// Bytes in the buffer that a data file holds.
pub const DATA_BYTES: u64 = 1 << 30;
/// Calls in progress at once.
pub const CALL_DEPTH: usize = 1_000_000;
/// Bytes of buffers and call frames in a run, unless `--max-memory` says otherwise.
pub const DEFAULT_MEMORY: u64 = 2 << 30;
/// Statements and expression nodes in a function that `inline` copies.
pub const INLINE_SIZE: usize = 120;
/// Statements and expression nodes in all the copies that `unswitch` makes of one loop.
pub const UNSWITCH_SIZE: usize = 600;
/// Statements and expression nodes in all the copies that one run of `inline`, or of `unswitch`, makes.
pub const COPIED: usize = 1_000_000;
/// Bytes that the system must have to spare for each expression node, before passes start.
pub const WORK_BYTES: usize = 256;
/// The same, before a view and before a report.
pub const VIEW_BYTES: usize = 512;
pub const REPORT_BYTES: usize = 2_560;
/// Entries in the sets, phis and frontiers of one view, and how many more it may have for each expression node.
pub const VIEW_ENTRIES: usize = 4_000_000;
pub const VIEW_ENTRIES_PER_NODE: usize = 16;
/// Elements in a buffer that `mem2reg` turns into `var`s.
pub const PROMOTED_ELEMENTS: usize = 16;
/// The time that a pass in another process may take, unless `--timeout` says otherwise.
pub const PASS_TIME: std::time::Duration = std::time::Duration::from_secs(10);
/// Shrinking one failure of such a pass, after which the smallest case so far is shown.
pub const SHRINKING_TIME: std::time::Duration = std::time::Duration::from_secs(120);
/// Bytes kept of what such a pass writes to standard error: the last ones.
pub const PASS_LOG_BYTES: usize = 16 << 10;
/// Files and bytes in a submission, and the seconds that it may take to build.
pub const SUBMISSION_FILES: usize = 10_000;
pub const SUBMISSION_BYTES: u64 = 256 << 20;
pub const BUILD_SECONDS: u64 = 60;
/// Levels of blocks that printed text is indented for, so that it grows with the statements and not with their depth.
pub const INDENTED_DEPTH: usize = 50;
/// Rules in a file, and bytes in one rule.
pub const RULES: usize = 2_000;
pub const RULE_BYTES: usize = 1_000;
/// Operands and operators in a rule's pattern, result or condition.
pub const RULE_NODES: usize = 100;
/// Operators in a pattern that match either way round.
pub const RULE_SWAPS: usize = 12;
/// Rewrites that `rules` makes in one function, and how many more it may make for each expression node.
pub const REWRITES: usize = 200_000;
pub const REWRITES_PER_NODE: usize = 8;
/// Rewrites that each work on the result of the last, besides one for each node of the expression that they start from.
pub const REWRITES_IN_A_ROW: usize = 1_000;
/// Errors reported for one file.
pub const ERRORS: usize = 20;
/// Syntax errors after which an editor's services read no further.
pub const RECOVERIES: usize = 500;
/// Bytes in one message to the language server.
pub const MESSAGE_BYTES: u64 = 256 << 20;
/// Characters of a source line that a diagnostic shows.
pub const SHOWN_LINE: usize = 200;
/// Statements and nodes in the copies that `unroll` makes.
pub const UNROLLED: usize = 1_000_000;
/// Bytes of C that the native engine hands to a compiler.
pub const C_BYTES: usize = 4 << 20;
/// Bytes of stack that it sets aside for one call of every function.
pub const NATIVE_STACK: usize = 512 << 20;
/// Threads that it runs.
pub const THREADS: u16 = 1_024;
/// Steps in each run that a report counts, unless `--max-steps` says otherwise.
pub const REPORTED_STEPS: u64 = 20_000_000;
/// The lanes and steps, of all its versions together, that a report runs again to find what is recomputed.
pub const RECOUNTED_WORK: u64 = 10_000_000;
/// Steps in the run of a program that `irlang bench` is given.
pub const BENCH_STEPS: u64 = 200_000_000;
/// Elements in a picture that a report runs on at full size, unless `--max-steps` is given.
pub const REPORTED_PICTURE: usize = 6_500_000;
/// Blocks in a graph that a notebook draws.
pub const DRAWN_BLOCKS: usize = 60;
/// Blocks in the functions whose graphs a page draws.
pub const PAGE_BLOCKS: usize = 2_000;
/// Steps in a native run whose counters are wanted, since the interpreter has to count them.
pub const COUNTED_STEPS: u64 = 50_000_000;
/// Elements in the buffers of such a run. With more, counting would take far longer than all the rest.
pub const COUNTED_ELEMENTS: usize = 1_000_000;
/// Lines in a lesson.
pub const LESSON_LINES: usize = 10_000;
