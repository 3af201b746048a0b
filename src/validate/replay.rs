//! What `irlang run` must be told in order to repeat one of a check's runs.

use crate::engine::OnRace;
use crate::host::shell::shell_word;

#[derive(Clone, serde::Serialize)]
pub struct Replay {
    /// The function, unless the run would start there anyway.
    pub entry: Option<String>,
    /// Each flag that gives the input, without its dashes, and with its value.
    pub inputs: Vec<(&'static str, String)>,
    /// `NAME=FILE` for a buffer whose final contents show the difference.
    pub saved: Option<String>,
    pub races: Option<OnRace>,
}

impl Replay {
    /// The flags, each quoted for a shell and after a space.
    pub fn flags(&self) -> String {
        let mut text = String::new();
        let entry = self.entry.iter().map(|name| ("entry", name));
        let inputs = self.inputs.iter().map(|(flag, value)| (*flag, value));
        for (flag, value) in entry.chain(inputs).chain(self.saved.iter().map(|saved| ("out", saved))) {
            text += &format!(" --{flag} {}", shell_word(value));
        }
        text + match self.races {
            None => "",
            Some(OnRace::Stop) => " --check-races",
            Some(OnRace::Continue) => " --check-races=all",
        }
    }
}
