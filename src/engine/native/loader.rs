//! Loads compiled code and calls it. This is the only `unsafe` in the crate.
//!
//! Rust cannot check a library, so all of it rests on two facts: the library was just built from a [`Unit`], whose C
//! checks every access, and [`Callbacks`] mirrors `struct host` in `runtime.h`.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::emit::Unit;
use super::toolchain::{Built, failure};
use super::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::engine::{Argument, Limits};
use crate::ir::Builtin;
use crate::ir::builtin::Signature;

/// Stack for the callbacks and the C library, beyond the program's own frames.
const SPARE_STACK: usize = 1 << 20;
/// Stack for a program with recursion. A run that needs more is left to the interpreter.
const RECURSION_STACK: usize = 256 << 20;
/// A thread that waits for the end of an inner parallel loop takes up other work meanwhile, on the same stack.
const TASKS_PER_STACK: usize = 8;
/// A thread takes a parallel loop's iterations in about this many helpings, so that none is left working alone.
const HELPINGS: i64 = 16;

type Printer<'a> = &'a mut dyn FnMut(usize, &[u64]) -> bool;
type Task = unsafe extern "C" fn(*const c_void, i32, i32) -> c_int;
type Entry = unsafe extern "C" fn(&Callbacks, *const u64) -> c_int;

#[repr(C)]
struct Callbacks<'a> {
    print: unsafe extern "C" fn(*mut c_void, u32, *const u64, u64) -> c_int,
    printer: *mut c_void,
    builtin: unsafe extern "C" fn(&Vec<(Builtin, Signature)>, u32, *const u64) -> u64,
    builtins: &'a Vec<(Builtin, Signature)>,
    parallel: unsafe extern "C" fn(Option<&ThreadPool>, Task, *const c_void, i32) -> c_int,
    pool: Option<&'a ThreadPool>,
    interrupt: &'a AtomicBool,
    max_steps: u64,
    max_memory: u64,
    stack_bytes: u64,
}

pub struct Library {
    entry: Entry,
    builtins: Vec<(Builtin, Signature)>,
    /// The threads for parallel loops, unless there is to be only one.
    pool: Option<ThreadPool>,
    prints: bool,
    /// The stack that one call of every function needs, and what there is besides for recursion.
    frames: usize,
    recursion: usize,
    _code: libloading::Library,
    /// Windows cannot delete a library while it is loaded, so there the file goes last. Elsewhere it goes at once, so
    /// that a run which is killed leaves nothing behind.
    _file: Option<Built>,
}

impl Library {
    pub fn load(built: Built, unit: &Unit, threads: Option<u16>) -> Result<Library, Diagnostic> {
        let cannot_load = |error: libloading::Error| failure(format!("cannot load the compiled program: {error}"));
        // SAFETY: the library has no initialisers, its finaliser only frees its own memory, and nobody else can write to its folder.
        let code = unsafe { libloading::Library::new(built.path()) }.map_err(cannot_load)?;
        // SAFETY: `runtime.h` defines it with this type. The pointer is dropped with `code`.
        let entry = *unsafe { code.get::<Entry>("irlang_run") }.map_err(cannot_load)?;
        let frames = unit.stack_bytes + SPARE_STACK;
        let threads = threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
        let pool = (unit.has_threads && threads > 1)
            .then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(TASKS_PER_STACK * frames).build())
            .transpose()
            .map_err(|error| failure(format!("cannot start {threads} threads: {error}")))?;
        let recursion = if unit.has_recursion { RECURSION_STACK } else { 0 };
        let prints = !unit.lines.is_empty();
        Ok(Library {
            entry,
            builtins: unit.builtins.clone(),
            pool,
            prints,
            frames,
            recursion,
            _code: code,
            _file: cfg!(windows).then_some(built),
        })
    }

    /// The time of a run that ends well. The `arguments` must fit the entry, and the workspace be made from them.
    pub fn run(
        &mut self,
        (arguments, workspace): (&[Argument], &mut Workspace),
        limits: &Limits,
        printer: Printer,
    ) -> Option<Duration> {
        let (max_memory, words) = (limits.max_memory.checked_sub(workspace.size())?, workspace.words(arguments));
        match &self.pool {
            // One of the pool's own threads starts a parallel loop sooner, but only the caller's may print.
            Some(pool) if !self.prints => pool.install(|| self.call(&words, max_memory, limits, &mut |_, _| true)),
            _ => self.call(&words, max_memory, limits, printer),
        }
    }

    fn call(&self, words: &[u64], max_memory: u64, limits: &Limits, mut printer: Printer) -> Option<Duration> {
        let host = Callbacks {
            print,
            printer: (&raw mut printer).cast(),
            builtin,
            builtins: &self.builtins,
            parallel,
            pool: self.pool.as_ref(),
            interrupt: &limits.interrupt,
            max_steps: limits.max_steps,
            max_memory,
            stack_bytes: (self.frames + self.recursion) as u64,
        };
        // The C looks at the stack before each call, so there must be room for one more frame past its limit.
        let stack = 2 * self.frames + self.recursion;
        stacker::maybe_grow(stack, stack, || {
            let started = Instant::now();
            // SAFETY: `words` fits the entry, and the workspace outlives the call. `run` takes `&mut self`, which keeps the library's
            // variables to one run at a time. The C's `longjmp` never crosses a Rust frame.
            let failed = unsafe { (self.entry)(&host, words.as_ptr()) };
            (failed == 0).then(|| started.elapsed())
        })
    }
}

unsafe extern "C" fn print(printer: *mut c_void, line: u32, lanes: *const u64, count: u64) -> c_int {
    // SAFETY: `printer` is the one in `run`, and a loop that prints gets no threads. `lanes` is a C array.
    let (printer, lanes) =
        unsafe { (&mut *printer.cast::<Printer>(), std::slice::from_raw_parts(lanes, count as usize)) };
    (!printer(line as usize, lanes)).into()
}

unsafe extern "C" fn builtin(builtins: &Vec<(Builtin, Signature)>, number: u32, operands: *const u64) -> u64 {
    let (builtin, signature) = builtins[number as usize];
    // SAFETY: the call was emitted with this signature, and so with this many operands.
    builtin.evaluate(signature, unsafe { std::slice::from_raw_parts(operands, signature.arity.into()) })
}

unsafe extern "C" fn parallel(pool: Option<&ThreadPool>, task: Task, closure: *const c_void, count: i32) -> c_int {
    let threads = pool.map_or(1, ThreadPool::current_num_threads);
    let helping = (i64::from(count) / (HELPINGS * threads as i64)).max(1);
    let (next, failed, closure) = (AtomicI64::new(0), AtomicBool::new(false), closure.expose_provenance());
    let work = || {
        while let first = next.fetch_add(helping, Ordering::Relaxed)
            && first < i64::from(count)
            && !failed.load(Ordering::Relaxed)
        {
            let (closure, count) = (std::ptr::with_exposed_provenance(closure), helping.min(i64::from(count) - first));
            // SAFETY: tasks only read the closure, and its owner waits in this function until all have ended.
            failed.fetch_or(unsafe { task(closure, first as i32, count as i32) } != 0, Ordering::Relaxed);
        }
    };
    match pool {
        None => work(),
        Some(pool) => pool.scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work()));
            work();
        }),
    }
    failed.into_inner().into()
}
