//! The `irlang` command.

fn main() -> std::process::ExitCode {
    irlang::command_line()
}
