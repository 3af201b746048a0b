//! `irlang grade`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::args::{DumpArgs, GradeArgs};
use super::submission::{self, Submission};
use super::system::workspace::Workspace;
use super::system::{System, disk};
use super::terminal::Output;
use super::{Status, assignment, test};
use crate::destination::{Destination, Kind};
use crate::diagnostic::{Code, Diagnostic, Located, Sources};
use crate::files::failure;
use crate::grading::assignment::{Assignment, Task};
use crate::grading::candidate::{Achievement, Attempt, Candidate, Verdict};
use crate::grading::catalogue::SETTINGS_FILE;
use crate::grading::programs::{self, Test};
use crate::grading::score::{self, Evidence, Score};
use crate::grading::stop::{self, Stop};
use crate::grading::{Marked, Outcome, Trial, failures};
use crate::host::shell::shell_word;
use crate::ir::Program;
use crate::passes::Pipeline;
use crate::passes::rules::{Rule, RuleSet};
use crate::report::{self, feedback, gradebook};
use crate::validate::prove::{Settings, require_solver};
use crate::validate::rule;

pub fn grade(args: &GradeArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let settings = if args.assignment.is_dir() { args.assignment.join(SETTINGS_FILE) } else { args.assignment.clone() };
    let folder = settings.parent().unwrap_or(Path::new(""));
    let mut assignment = assignment::read(&settings, sources)?;
    assignment.programs.seed = args.seed.unwrap_or(assignment.programs.seed);
    let class = Submission::all(&args.submissions)?;
    if args.gradescope && class.len() > 1 {
        return Err(Diagnostic::error(Code::Input, "Gradescope's results are for one submission").into());
    }

    // Marking may take an hour, so whatever would stop its results from being written is found first.
    let gradebook = args.csv.as_ref().map(|path| Destination::new(&System, path, Kind::Results, &args.submissions));
    let gradebook = gradebook.transpose()?;
    for submission in &class {
        feedback_file(args, submission)?;
    }

    let tests = programs::of(&assignment, visible_tests(&assignment, folder, dumps, sources)?, sources)?;
    let reference = reference(&assignment, &tests)?;
    let style = ProgressStyle::with_template("marking {wide_bar} {percent}%, about {eta} left");
    let progress =
        ProgressBar::new((class.len() * tests.len()) as u64).with_style(style.expect("the template is valid"));
    let course = Course { assignment: &assignment, folder, class: &class, tests, reference, progress };
    let mark = |submission: &Submission| {
        let marked = Marked { name: submission.name.clone(), outcome: course.mark(submission) };
        feedback_file(args, submission)?.write(&feedback::page(&assignment, &marked))?;
        Ok(marked)
    };
    let marks: Vec<Marked> = class.par_iter().map(mark).collect::<Result<_, Diagnostic>>()?;
    course.progress.finish_and_clear();

    if let Some(file) = gradebook {
        file.write(&gradebook::csv(&marks))?;
    }
    output.plain(&if args.gradescope {
        gradebook::gradescope(&assignment, &marks[0])
    } else if args.json {
        gradebook::json(&assignment, &marks)
    } else {
        format!("{}\nthe feedback is in {}\n", gradebook::text(&marks), args.feedback.display())
    })?;
    let unmarked = marks.iter().filter_map(|marked| match &marked.outcome {
        Outcome::Unmarked(reason) => {
            Some(Diagnostic::error(Code::Input, format!("{} has no score: {reason}", marked.name)))
        }
        _ => None,
    });
    let errors: Vec<Diagnostic> = unmarked.collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn feedback_file(args: &GradeArgs, submission: &Submission) -> Result<Destination<'static>, Diagnostic> {
    let path = args.feedback.join(format!("{}.txt", submission.name));
    disk::create_folder(path.parent().unwrap_or(&args.feedback))?;
    Destination::new(&System, &path, Kind::Feedback, &[])
}

/// The assignment's own programs, named as they are within its folder.
fn visible_tests(
    assignment: &Assignment,
    folder: &Path,
    dumps: &DumpArgs,
    sources: &mut Sources,
) -> Result<Vec<(String, Program)>, Vec<Diagnostic>> {
    let paths: Vec<PathBuf> = assignment.programs.tests.iter().map(|path| folder.join(path)).collect();
    let mut programs = Vec::new();
    for path in test::program_files(&paths)? {
        let name = path.strip_prefix(folder).unwrap_or(&path).display().to_string();
        programs.push((name, dumps.load(&path, sources)?));
    }
    Ok(programs)
}

/// What the assignment's reference passes achieve on each test.
fn reference(assignment: &Assignment, tests: &[Test]) -> Result<Vec<Option<Achievement>>, Diagnostic> {
    let Some(invocation) = assignment.reference() else { return Ok(vec![]) };
    let candidate = Candidate { assignment, host: &System, invocation };
    let attempts: Vec<Attempt> = tests.par_iter().map(|test| candidate.attempt(test)).collect();
    for (test, attempt) in tests.iter().zip(&attempts) {
        if let Some(problem) = attempt.problem.as_ref().filter(|_| attempt.verdict != Verdict::Untested) {
            let message = format!("the reference `{invocation}` fails on {}: {problem}", test.name);
            return Err(Diagnostic::error(Code::Assignment, message));
        }
    }
    let achievements = Vec::from_iter(attempts.iter().map(|attempt| attempt.achievement));
    score::check_reference(assignment, tests, &achievements)?;
    Ok(achievements)
}

/// What all the submissions share.
struct Course<'a> {
    assignment: &'a Assignment,
    folder: &'a Path,
    class: &'a [Submission],
    tests: Vec<Test>,
    reference: Vec<Option<Achievement>>,
    progress: ProgressBar,
}

impl Course<'_> {
    fn mark(&self, submission: &Submission) -> Outcome {
        let (outcome, tried) = match self.workspace() {
            Ok(workspace) => {
                let mut sources = Sources::default();
                let trial = self.trial(submission, &workspace, &mut sources);
                let tried = trial.as_ref().map_or(0, |trial| trial.attempts.len());
                let outcome = match (workspace.missing_program.get(), trial) {
                    (Some(program), _) => Outcome::Unmarked(format!("it needs {program}, which is not installed")),
                    (None, Ok(trial)) => Outcome::Tried(trial),
                    (None, Err(errors)) => Outcome::Rejected(Located::all(&errors, &sources)),
                };
                (outcome, tried)
            }
            Err(error) => (Outcome::Unmarked(error.message), 0),
        };
        self.progress.inc((self.tests.len() - tried) as u64);
        outcome
    }

    /// A new folder with the files that the assignment provides. A submission's own files take their place.
    fn workspace(&self) -> Result<Workspace, Diagnostic> {
        let workspace = Workspace::new((self.assignment.limits.megabytes.get_ref() * 1e6) as u64)?;
        for provided in &self.assignment.provided {
            let (path, name) = (self.folder.join(provided), provided.file_name().unwrap_or_default());
            std::fs::copy(&path, workspace.folder.path.join(name)).map_err(|error| failure("read", &path, error))?;
        }
        Ok(workspace)
    }

    fn trial(
        &self,
        submission: &Submission,
        workspace: &Workspace,
        sources: &mut Sources,
    ) -> Result<Trial, Vec<Diagnostic>> {
        let assignment = self.assignment;
        let file = submission.unpack(assignment, self.class, workspace)?;
        let (invocation, wrong_rules) = match assignment.task() {
            Task::Analysis => (submission::build(assignment, &file, workspace)?, vec![]),
            Task::Pass | Task::Ssa => (format!("exec({})", submission::build(assignment, &file, workspace)?), vec![]),
            Task::Rules => {
                let rules = RuleSet::read(workspace, Path::new(&file), sources)?;
                (format!("rules({})", shell_word(&file)), wrong_rules(&rules.rules)?)
            }
        };
        if assignment.task() != Task::Analysis {
            Pipeline::parse(&invocation, sources)?;
        }

        workspace.keep_runs_apart();
        let candidate = Candidate { assignment, host: workspace, invocation: &invocation };
        let (attempts, stop) = self.attempts(&candidate, workspace);
        let (tests, reference, has_wrong_rule) = (&self.tests, &self.reference, !wrong_rules.is_empty());
        let score = Score::of(&Evidence { assignment, tests, attempts: &attempts, reference, has_wrong_rule });
        let failures = failures::find(&candidate, tests, &attempts);
        Ok(Trial { invocation, attempts, stop, failures, wrong_rules, score })
    }

    fn attempts(&self, candidate: &Candidate, workspace: &Workspace) -> (Vec<Attempt>, Option<Stop>) {
        let (mut attempts, building) = (Vec::new(), workspace.spent());
        while attempts.len() < self.tests.len() {
            if let Some(stop) = Stop::after(&attempts, workspace.spent() - building, self.assignment) {
                return (attempts, Some(stop));
            }
            let batch = &self.tests[stop::next_batch(attempts.len(), self.tests.len())];
            attempts.par_extend(batch.par_iter().with_max_len(1).map(|test| candidate.attempt(test)));
            self.progress.inc(batch.len() as u64);
        }
        (attempts, None)
    }
}

/// What `irlang prove` says of each rule that has a counterexample.
fn wrong_rules(rules: &[Rule]) -> Result<Vec<String>, Diagnostic> {
    // A solver that can find a counterexample nearly always does so at once. It is the proofs that take long.
    const SOLVER_TIME: Duration = Duration::from_secs(2);
    const MOST_SOLVED: usize = 60;
    let settings = Settings { time_limit: SOLVER_TIME, ..Settings::usual(&System, Default::default()) };
    let (has_solver, mut wrong) = (require_solver(&System).is_ok(), Vec::new());
    for (position, rule) in rules.iter().enumerate() {
        let verdict = rule::check(rule, (has_solver && position < MOST_SOLVED).then_some(&settings))?;
        if matches!(verdict, rule::Verdict::Wrong(_)) {
            wrong.push(report::rules::verdict(rule, &verdict));
        }
    }
    Ok(wrong)
}
