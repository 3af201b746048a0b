//! Runs the system's C compiler, on as many files at once as there are cores.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use super::progress;
use super::toolchain::{cannot_write, failure};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::host::launch;

/// What the C needs to keep its meaning: a fused multiply-add would round once where the language rounds twice.
const ESSENTIAL_FLAGS: &[&str] = &["-ffp-contract=off", "-w"];
const SPEED_FLAGS: &[&str] = &["-ftree-vectorize", "-fno-math-errno", "-fno-trapping-math"];
/// These let the compiler use all of this processor. On Windows, GCC then puts wide vectors at unaligned places in the
/// stack, and the code crashes.
const PROCESSOR_FLAGS: &[&str] = match (cfg!(windows), cfg!(target_arch = "x86_64")) {
    (true, _) => &[],
    (false, true) => &["-march=native", "-mprefer-vector-width=512"],
    (false, false) => &["-march=native"],
};
const OBJECT_FLAGS: &[&str] = if cfg!(windows) { &["-c"] } else { &["-c", "-fPIC"] };
const LIBRARY_FLAGS: &[&str] = if cfg!(windows) { &["-shared"] } else { &["-shared", "-fPIC", "-lm"] };
/// Lines shown of what a failing compiler says.
const LINES_SHOWN: usize = 8;

pub struct Compiler<'a> {
    /// The command, as `CC` spells it.
    pub setting: &'a str,
    /// A flag such as `-O3`.
    pub level: &'a str,
    pub cores: usize,
    /// Ctrl-C itself ends the compilers that are running. This keeps more from starting.
    pub interrupt: &'a AtomicBool,
}

enum Stopped {
    /// The compiler ran and failed, so other flags may help.
    Refused(Output),
    NotStarted(Diagnostic),
}

impl Compiler<'_> {
    pub fn command(&self) -> Option<Command> {
        launch::from_setting(self.setting)
    }

    /// Every flag of the first attempt. Those of a later attempt follow from these and the compiler.
    pub fn flags(&self) -> Vec<&str> {
        [&[self.level], SPEED_FLAGS, PROCESSOR_FLAGS, ESSENTIAL_FLAGS, OBJECT_FLAGS, LIBRARY_FLAGS].concat()
    }

    /// Makes one `library` of the C `files`, which are started in order. Whatever else it writes goes beside that.
    pub fn build(&self, files: &[String], library: &Path) -> Result<(), Diagnostic> {
        let mut sources = Vec::new();
        for (number, text) in files.iter().enumerate() {
            let source = library.with_file_name(format!("part{number}.c"));
            std::fs::write(&source, text).map_err(cannot_write)?;
            sources.push(source);
        }
        match progress::shown(files.len(), |finished| self.find_flags(&sources, library, finished)) {
            Ok(()) => Ok(()),
            Err(Stopped::NotStarted(error)) => Err(error),
            Err(Stopped::Refused(Output { status, stderr, .. })) => {
                let error = failure(format!("the C compiler `{}` failed ({status})", words::excerpt(self.setting)));
                let said = String::from_utf8_lossy(&stderr);
                Err(said.lines().take(LINES_SHOWN).fold(error, |error, line| error.note(line.to_string())))
            }
        }
    }

    /// Each attempt compiles all files again, since those with different flags would pass vectors differently.
    fn find_flags(&self, sources: &[PathBuf], library: &Path, finished: &AtomicUsize) -> Result<(), Stopped> {
        let mut result = self.attempt(sources, library, PROCESSOR_FLAGS, finished);
        // Some compilers, such as Apple's for its own processors, refuse those flags. One that Ctrl-C has ended has no code.
        if let Err(Stopped::Refused(output)) = &result
            && output.status.code().is_some()
            && !PROCESSOR_FLAGS.is_empty()
        {
            result = self.attempt(sources, library, &[], finished);
        }
        // Clang stops at 256 levels of braces unless it is given a flag, which GCC would refuse.
        if let Err(Stopped::Refused(output)) = &result
            && String::from_utf8_lossy(&output.stderr).contains("-fbracket-depth")
        {
            result = self.attempt(sources, library, &["-fbracket-depth=65536"], finished);
        }
        result
    }

    fn attempt(
        &self,
        sources: &[PathBuf],
        library: &Path,
        flags: &[&str],
        finished: &AtomicUsize,
    ) -> Result<(), Stopped> {
        if sources.len() == 1 {
            return self.run(flags, sources, library, LIBRARY_FLAGS);
        }
        finished.store(0, Ordering::Relaxed);
        let objects = Vec::from_iter(sources.iter().map(|source| source.with_extension("o")));
        let (next, first_failure) = (AtomicUsize::new(0), OnceLock::new());
        let work = || {
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && number < sources.len()
                && first_failure.get().is_none()
            {
                match self.run(flags, &sources[number..=number], &objects[number], OBJECT_FLAGS) {
                    Ok(()) => _ = finished.fetch_add(1, Ordering::Relaxed),
                    Err(stopped) => _ = first_failure.set(stopped),
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.cores.min(sources.len()) {
                // If the system refuses a thread, the others do its share.
                _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        match first_failure.into_inner() {
            Some(stopped) => Err(stopped),
            None => self.run(flags, &objects, library, LIBRARY_FLAGS),
        }
    }

    fn run(&self, flags: &[&str], inputs: &[PathBuf], product: &Path, product_flags: &[&str]) -> Result<(), Stopped> {
        if self.interrupt.load(Ordering::Relaxed) {
            return Err(Stopped::NotStarted(Diagnostic::error(Code::Interrupted, "interrupted")));
        }
        let name = words::excerpt(self.setting);
        let not_started = |message| Stopped::NotStarted(failure(message));
        let mut command = self.command().ok_or_else(|| not_started(format!("`CC` is no command: `{name}`")))?;
        command.arg(self.level).args(SPEED_FLAGS).args(flags).args(ESSENTIAL_FLAGS);
        command.arg("-o").arg(product).args(inputs).args(product_flags);
        command.envs(product.parent().map(|folder| ("TMPDIR", folder))).stdin(Stdio::null());
        match command.output() {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(Stopped::Refused(output)),
            Err(error) => Err(not_started(format!("there is no C compiler to run as `{name}`: {error}"))),
        }
    }
}

/// A shell script stands for the compiler. It notes its arguments in a log, and then does as each test says.
#[cfg(all(test, unix))]
mod tests {
    use super::super::toolchain::Built;
    use super::*;

    fn build(
        script: &str,
        files: &[&str],
        cores: usize,
        is_interrupted: bool,
    ) -> (Result<(), Diagnostic>, Vec<String>) {
        let built = Built::empty().unwrap();
        let [library, log, program] = ["program.so", "log", "cc.sh"].map(|name| built.path().with_file_name(name));
        std::fs::write(&program, format!("cd \"$TMPDIR\"; echo \"$*\" >> log\n{script}")).unwrap();
        let (setting, interrupt) = (format!("sh '{}'", program.display()), AtomicBool::new(is_interrupted));
        let compiler = Compiler { setting: &setting, level: "-O1", cores, interrupt: &interrupt };
        let result = compiler.build(&Vec::from_iter(files.iter().map(|text| text.to_string())), &library);
        (result, std::fs::read_to_string(log).unwrap_or_default().lines().map(String::from).collect())
    }

    #[test]
    fn one_file_takes_one_command() {
        let (result, commands) = build("", &[""], 4, false);
        assert_eq!((result, commands.len()), (Ok(()), 1));
    }

    #[test]
    fn files_are_linked_into_one_library() {
        if crate::tests::engines::has_compiler() {
            let files = ["int six(void); int answer(void) { return six() * 7; }", "int six(void) { return 6; }"];
            let script = "cc \"$@\" || exit
                          case \"$*\" in *-shared*)
                            echo 'int answer(void); int main(void) { return answer() != 42; }' > main.c
                            cc main.c \"$TMPDIR/program.so\" -o main && ./main
                          esac";
            let (result, commands) = build(script, &files, 2, false);
            assert_eq!((result, commands.len()), (Ok(()), 3));
        }
    }

    #[test]
    fn files_are_compiled_at_the_same_time() {
        let awaits_another = "for try in $(seq 300); do [ $(wc -l < log) -ge 2 ] && exit; sleep 0.1; done; exit 1";
        let (result, commands) = build(awaits_another, &["", ""], 2, false);
        assert_eq!((result, commands.len()), (Ok(()), 3));
    }

    #[test]
    fn all_files_get_the_flags_that_one_needs() {
        let script = "case \"$*\" in *bracket-depth*) ;; *part1.c*) echo 'use -fbracket-depth=N' >&2; exit 1 ;; esac";
        let (result, commands) = build(script, &["", "", ""], 1, false);
        assert_eq!((result, commands.len()), (Ok(()), 2 + 2 + 4));
        assert!(commands[4..].iter().all(|command| command.contains("-fbracket-depth") && !command.contains("-march")));
    }

    #[test]
    fn nothing_starts_after_ctrl_c_or_a_signal() {
        let (result, commands) = build("", &["", ""], 2, true);
        assert_eq!((result.unwrap_err().code, commands.len()), (Some(Code::Interrupted), 0));
        let (result, commands) = build("kill $$", &["", "", ""], 1, false);
        assert_eq!((result.unwrap_err().code, commands.len()), (Some(Code::Toolchain), 1));
    }
}
