//! The library's jobs as requests and answers in JSON, for callers that are not Rust, such as the Python library.
//!
//! A request stands alone, so a caller may start a new process for each. An answer that has the field `error` is a
//! refusal. The form is private to irlang, and changes with the callers that ship with it.

mod run;

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use self::run::RunRequest;
use crate::analysis::room;
use crate::compare::RemarkList;
use crate::compare::diff::{self, DiffLine};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::engine::Inputs;
use crate::halide::Hints;
use crate::host::{Host, MemoryHost};
use crate::ir::Program;
use crate::passes::{Options, Pipeline, Remark};
use crate::report::figure::Figure;
use crate::report::{self, uncoloured, verdict};
use crate::validate::equivalence::{Check, Conclusion, Effort, Verdict};
use crate::validate::prove::Settings;
use crate::views::{self, Shown, Style};
use crate::{json, limits, load};

/// A program is the text of its JSON form, and the contents of `files` are in base 64.
#[derive(Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
enum Request {
    Parse { name: String, text: String },
    Load { name: String, files: BTreeMap<String, String>, flags: Vec<(String, String)> },
    Apply { program: String, passes: String },
    Why { program: String, passes: String },
    Diff { before: String, after: String },
    Run(RunRequest),
    Equiv { first: String, second: String, prove: bool, seed: u64 },
    Show { program: String, view: String, function: Option<String> },
}

type Answer = Result<Value, Vec<Diagnostic>>;

/// Only passes and proofs use the host. The files that a request needs come with it.
pub fn answer(host: &dyn Host, request: &str) -> String {
    let mut job = Job { host, sources: Sources::default() };
    let answer = match serde_json::from_str(request) {
        Ok(request) => job.carry_out(request),
        Err(error) => Err(Diagnostic::error(Code::Input, format!("the request is not understood: {error}")).into()),
    };
    answer.unwrap_or_else(|errors| json!({ "error": job.errors(&errors) })).to_string()
}

struct Job<'a> {
    host: &'a dyn Host,
    sources: Sources,
}

impl Job<'_> {
    fn carry_out(&mut self, request: Request) -> Answer {
        match request {
            Request::Parse { name, text } => self.load(&name, vec![(&name, text.into_bytes())], &[]),
            Request::Load { name, files, flags } => {
                let files = files.iter().map(|(path, bytes)| Ok((path, decoded(bytes)?)));
                self.load(&name, files.collect::<Result<_, Diagnostic>>()?, &flags)
            }
            Request::Apply { program, passes } => {
                Ok(json!({ "program": json::write(&self.apply(program, &passes, false)?.0, None)? }))
            }
            Request::Why { program, passes } => self.why(program, &passes),
            Request::Diff { before, after } => self.diff(before, after),
            Request::Run(request) => self.run(request),
            Request::Equiv { first, second, prove, seed } => self.equiv(first, second, prove, seed),
            Request::Show { program, view, function } => self.show(program, &view, function),
        }
    }

    fn errors(&self, errors: &[Diagnostic]) -> String {
        uncoloured(&report::errors(errors, &self.sources))
    }

    /// The program is printed and read again, so that remarks and faults point into .hir text, and not into JSON.
    fn program(&mut self, name: &str, json_form: String) -> Result<Program, Vec<Diagnostic>> {
        let source = Sources::default().add(name, json_form)?;
        let program = json::read_unplaced(&source)?;
        load::from_text(&format!("{name}.hir"), program.to_string(), &mut self.sources)
    }

    /// `files` has the program, and any file that a flag names.
    fn load(&mut self, name: &str, files: Vec<(&String, Vec<u8>)>, flags: &[(String, String)]) -> Answer {
        let (host, mut hints) = (MemoryHost::default(), Hints::default());
        files.iter().try_for_each(|(path, bytes)| host.write(&[(Path::new(path), bytes)]))?;
        flags.iter().try_for_each(|(flag, value)| hints.set(&host, flag, value))?;
        let loaded = load::file(&host, Path::new(name), hints.alone(), &mut self.sources)?;
        Ok(json!({ "program": json::write(&loaded.program, None)?, "warnings": self.errors(&loaded.warnings) }))
    }

    fn apply(
        &mut self,
        program: String,
        passes: &str,
        explains: bool,
    ) -> Result<(Program, Vec<Remark>), Vec<Diagnostic>> {
        let (mut program, mut remarks) = (self.program("program", program)?, Vec::new());
        let pipeline = Pipeline::parse(passes, &mut self.sources)?;
        pipeline.read_files(self.host, &mut self.sources)?;
        let options = Options { remarks: explains, verify: true, ..Options::default() };
        pipeline.run(self.host, &mut program, options, |_, _, outcome| outcome.add_remarks_to(&mut remarks))?;
        Ok((program, remarks))
    }

    fn why(&mut self, program: String, passes: &str) -> Answer {
        let (_, remarks) = self.apply(program, passes, true)?;
        let messages = Vec::from_iter(remarks.iter().map(|remark| &remark.diagnostic.message));
        let text = uncoloured(&report::remarks(&RemarkList::of(remarks.iter(), &self.sources)));
        Ok(json!({ "text": if remarks.is_empty() { "no remarks" } else { &text }, "messages": messages }))
    }

    fn diff(&mut self, before: String, after: String) -> Answer {
        let hunks = diff::between(&self.program("before", before)?, &self.program("after", after)?);
        let text = if hunks.is_empty() { "no change".into() } else { uncoloured(&report::diff::text(&hunks)) };
        let mut pieced = Vec::new();
        for hunk in &hunks {
            let lines = hunk.lines.iter().map(|line| json!({ "change": line.kind, "pieces": pieces(line) }));
            pieced.push(json!({ "function": hunk.function, "lines": Vec::from_iter(lines) }));
        }
        Ok(json!({ "text": text, "hunks": pieced }))
    }

    fn equiv(&mut self, first: String, second: String, prove: bool, seed: u64) -> Answer {
        let programs = [&self.program("first", first)?, &self.program("second", second)?];
        programs.into_iter().try_for_each(room::for_analyses)?;
        let entries = [Inputs::default().entry(programs[0])?, Inputs::default().entry(programs[1])?];
        let check = match Check::between(programs, entries, Effort::THOROUGH) {
            Ok(check) => Check { seed, sources: self.sources.clone(), ..check },
            Err(mut mismatch) => {
                mismatch.code = None;
                return Ok(
                    json!({ "outcome": "different", "text": format!("different: {}", self.errors(&[mismatch])) }),
                );
            }
        };
        let settings = Settings::usual(self.host, check.interrupt.clone());
        let conclusion = check.conclude(prove.then_some(&settings))?;
        let outcome = match &conclusion {
            Conclusion::Proved => "proved",
            Conclusion::Checked { verdict: Verdict::Tested(_), .. } => "tested",
            Conclusion::Checked { verdict: Verdict::Different(_), .. } => "different",
            Conclusion::Checked { verdict: Verdict::Unknown(_) | Verdict::Stalled(_), .. } => "unknown",
        };
        let commands = ["irlang run first.hir".into(), "irlang run second.hir".into()];
        Ok(json!({ "outcome": outcome, "text": uncoloured(&verdict::full(&conclusion, Some(&commands))) }))
    }

    fn show(&mut self, program: String, view: &str, function: Option<String>) -> Answer {
        let (view, program) = (views::find(view)?, self.program("program", program)?);
        let inputs = Inputs { entry: function, ..Inputs::default() };
        let only = inputs.entry.is_some().then(|| inputs.entry(&program)).transpose()?;
        let shown = view.show(&program, only, Style::Text, &self.sources)?;
        let Shown::Pictures { pictures, .. } = &shown else { unreachable!("only the JSON style has no pictures") };
        let graphs = Vec::from_iter(pictures.iter().flat_map(|picture| &picture.graphs));
        let drawn = graphs.iter().filter(|graph| (1..=limits::DRAWN_BLOCKS).contains(&graph.nodes.len()));
        let figures = Vec::from_iter(drawn.map(|graph| Figure::of(&graph.title, graph)));
        let spaces = pictures.iter().flat_map(|picture| &picture.spaces).filter_map(report::space::svg::draw);
        let is_whole = figures.len() == graphs.len() && !figures.iter().any(|figure| figure.is_abridged);
        Ok(json!({
            "text": report::view::draw(&shown),
            "dot": report::view::dot(view.name, pictures),
            "is_complete": is_whole && view.name == "cfg",
            "figures": Vec::from_iter(spaces.chain(figures.iter().map(Figure::svg))),
        }))
    }
}

fn decoded(base64: &str) -> Result<Vec<u8>, Diagnostic> {
    BASE64_STANDARD
        .decode(base64)
        .map_err(|error| Diagnostic::error(Code::Input, format!("a file is damaged: {error}")))
}

/// The line, cut into unchanged and changed words in turn.
fn pieces(line: &DiffLine) -> Vec<&str> {
    let (mut pieces, mut position) = (Vec::new(), 0);
    for mark in &line.marks {
        pieces.extend([&line.text[position..mark.start], &line.text[mark.clone()]]);
        position = mark.end;
    }
    pieces.push(&line.text[position..]);
    pieces
}
