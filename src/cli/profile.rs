//! `irlang profile` and `irlang compare`.

use std::io;

use serde_json::json;

use super::Status;
use super::args::{CompareArgs, DumpArgs, MeasuringArgs, ProfileArgs};
use super::system::System;
use super::terminal::Output;
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::engine::{Inputs, Limits};
use crate::profile::Subject;
use crate::profile::outputs::Outputs;
use crate::profile::pairing::Pairing;
use crate::report::{self, comparison};
use crate::validate::behaviour::Capped;

pub fn profile(args: ProfileArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let MeasuringArgs { inputs, limits, cache, json } = args.measuring;
    let inputs = Inputs { also_read: vec![args.file.clone()], ..inputs.into() };
    let pipeline = args.passes.pipeline(sources)?;
    let mut program = dumps.load_for(&args.file, &inputs, sources)?.program;
    let entry = inputs.entry(&program)?;
    let arguments = inputs.bind(&System, &program[entry])?;
    args.passes.apply(&pipeline, &mut program, sources)?;

    let subject = Subject { program: &program, entry, arguments: &arguments, limits: &limits.into(), sources };
    let (profile, run) = subject.profile(cache.map(Option::unwrap_or_default), &mut io::sink())?;
    inputs.write_outputs(&System, &program[entry], &run.arguments)?;
    Ok(output.plain(&if json { format!("{:#}\n", json!(profile)) } else { report::profile::text(&profile) })?)
}

pub fn compare(args: CompareArgs, dumps: &DumpArgs, sources: &mut Sources, output: &mut Output) -> Status {
    let MeasuringArgs { inputs, limits, cache, json } = args.measuring;
    let (inputs, limits) = (Inputs::from(inputs), Limits::from(limits));
    if !inputs.outputs.is_empty() {
        let error = Diagnostic::error(Code::Input, "a comparison writes no buffers, so it takes no `--out`");
        return Err(error.help("`irlang run` writes buffers").into());
    }
    let first = dumps.load_for(&args.first, &inputs, sources)?.program;
    let second = dumps.load_for(&args.second, &inputs, sources)?.program;
    let (programs, entries) = ([&first, &second], [inputs.entry(&first)?, inputs.entry(&second)?]);
    let pairing = Pairing::of([&first[entries[0]], &second[entries[1]]])?;
    let arguments = pairing.bind(&System, &inputs)?;

    let (files, sources) = ([&args.first, &args.second].map(|path| path.display().to_string()), &*sources);
    let run = |side: usize| {
        let (program, entry, arguments) = (programs[side], entries[side], &arguments[side][..]);
        let (subject, mut printed) = (Subject { program, entry, arguments, limits: &limits, sources }, Capped(vec![]));
        match subject.profile(cache.map(Option::unwrap_or_default), &mut printed) {
            Ok((profile, run)) => Ok((profile, run.arguments, printed.0)),
            Err(error) => Err(error.note(format!("the two cannot be compared, since {} stops here", files[side]))),
        }
    };
    let (a, b) = (run(0)?, run(1)?);
    let (outputs, profiles) = (Outputs::of(&pairing, [&a.1, &b.1], [&a.2, &b.2]), [&a.0, &b.0]);
    if json {
        let (is_same, notes) = (outputs.are_same(), &pairing.notes);
        let all = json!({ "files": files, "same": is_same, "outputs": outputs, "notes": notes, "profiles": profiles });
        output.plain(&format!("{all:#}\n"))?;
    } else {
        let renamed = Vec::from_iter(pairing.pairs.iter().map(|&pair| pairing.names(pair)));
        let mut text = format!("A is {}, and B is {}\n{}\n", files[0], files[1], comparison::verdict(&outputs));
        text += &comparison::profiles(profiles, &renamed);
        for note in pairing.notes.iter().chain(&report::profile::notes(&profiles)) {
            text += &format!("note: {note}\n");
        }
        output.plain(&text)?;
    }
    if outputs.are_same() { Ok(()) } else { Err(vec![]) }
}
