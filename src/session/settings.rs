//! `:set`, which does in the REPL what the flags of `irlang repl` do, so that a script can hold them.

use super::{Answer, Session, refuse, say, say_each};
use crate::diagnostic::words;
use crate::engine::Limits;
use crate::halide::Hints;

impl Session {
    /// The inputs that would give a new session these settings.
    pub(super) fn settings(&self) -> Vec<String> {
        let (mut inputs, default) = (Vec::new(), Limits::default());
        for (flag, value) in self.hints.given() {
            inputs.push(format!(":set {flag} {value}"));
        }
        if self.limits.max_steps != default.max_steps {
            inputs.push(format!(":set max-steps {}", self.limits.max_steps));
        }
        if self.limits.max_memory != default.max_memory {
            inputs.push(format!(":set max-memory {}", self.limits.max_memory));
        }
        inputs
    }

    pub(super) fn set_flag(&mut self, request: &str) -> Answer {
        if request.is_empty() {
            let settings = self.settings();
            return if settings.is_empty() { say("no flags are set") } else { say_each(settings) };
        }
        let (flag, value) = request.split_once(char::is_whitespace).unwrap_or((request, ""));
        if Hints::is_flag(flag) {
            self.hints.set(&*self.host, flag, value.trim())?;
        } else if self.set_limit(flag, value.trim()).is_none() {
            let limits = [("max-steps", "N"), ("max-memory", "BYTES")];
            let forms = Hints::FLAGS.iter().chain(&limits).map(|(flag, value)| format!("`{flag} {value}`"));
            return refuse(
                format!("`{}` is not a flag and its value", words::excerpt(request)),
                format!("write `:set` and {}", words::list(forms, "or")),
            );
        }
        Ok(vec![])
    }

    fn set_limit(&mut self, flag: &str, value: &str) -> Option<()> {
        match flag {
            "max-steps" => self.limits.max_steps = value.parse().ok()?,
            "max-memory" => self.limits.max_memory = words::read_bytes(value)?,
            _ => return None,
        }
        Some(())
    }
}
