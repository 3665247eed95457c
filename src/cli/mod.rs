//! The command line. It evaluates through the library's public API, and takes the rest from the other hosts.

mod arguments;
mod changes;
mod console;
mod diff;
mod eval;
mod failure;
mod fetch;
mod graph;
mod interrupt;
mod json;
mod logging;
mod lsp;
mod mocks;
mod output;
mod plan;
mod plugins;
mod progress;
mod runner;
mod serve;
mod settings;
mod stacks;
mod state;
mod surroundings;
mod test;
mod timeline;
mod validate;
mod variables;
mod watch;
mod why;

use std::io::{self, ErrorKind, Write};

use clap::{ColorChoice, CommandFactory, Parser};
use nigari_text as text;

use arguments::{Arguments, Command};
use failure::Failure;
use output::Output;
use runner::Runner;
use settings::Inputs;
use surroundings::Directories;
use text::Plain;

const WRONG_USAGE: i32 = 2;
/// Only with `--detailed-exitcode`, under which wrong usage is an error like any other.
const HAS_CHANGES: i32 = 2;

/// Runs the command that the process was given, and returns its exit status.
pub fn run() -> i32 {
    let arguments = match Arguments::try_parse_from(surroundings::with_two_dashes(std::env::args_os())) {
        Ok(arguments) => arguments,
        Err(error) => return explain_usage(&error),
    };
    let mut output = Output::new(if arguments.no_color { ColorChoice::Never } else { arguments.color });
    let exits_as_git = matches!(&arguments.command, Command::Diff { flags, .. } if flags.exit_code);
    match execute(arguments, &mut output) {
        Ok(()) => {}
        Err(Failure::Write(error)) if error.kind() == ErrorKind::BrokenPipe => {}
        Err(failure) => output.report(&Vec::from(failure)),
    }
    if exits_as_git {
        return if output.has_errors { 2 } else { output.has_changes.into() };
    }
    if output.has_changes && !output.has_errors { HAS_CHANGES } else { output.has_errors.into() }
}

fn explain_usage(error: &clap::Error) -> i32 {
    if !error.use_stderr() {
        _ = error.print();
        return 0;
    }
    // The message quotes arguments, which may be file names from a glob.
    for line in error.render().to_string().lines() {
        _ = writeln!(io::stderr(), "{}", Plain(line));
    }
    let mut flags = surroundings::with_two_dashes(std::env::args_os()).take_while(|it| it != "--");
    if flags.any(|it| it.as_encoded_bytes().starts_with(b"--detailed-exitcode")) { 1 } else { WRONG_USAGE }
}

fn execute(arguments: Arguments, output: &mut Output) -> Result<(), Failure> {
    let directories = Directories::enter(arguments.working_directory.as_deref(), arguments.chdir.as_deref())?;
    // For `test`, the first `--verbose` is OpenTofu's.
    let shows_plans = matches!(arguments.command, Command::Test { .. }) && arguments.verbose > 0;
    let timeline = logging::start(
        arguments.verbose - u8::from(shows_plans),
        arguments.trace.as_deref(),
        output.errors_palette,
    )?;
    let counterpart = arguments.command.counterpart();
    let is_watched = arguments.command.is_watched();
    let inputs = |settings| Inputs::read(settings, directories.clone(), counterpart, is_watched);
    let state = arguments.command.state_flags().cloned().unwrap_or_default();
    let runner = |settings| Runner::new(inputs(settings)?.with_state(state), timeline.clone());
    let result = match arguments.command {
        Command::Plan { flags, settings } => {
            watch::run(runner(settings)?, output, |runner, output| plan::run(&flags, runner, output))
        }
        Command::Diff { flags, settings } => {
            let mut told = diff::Told::default();
            watch::run(runner(settings)?, output, |runner, output| {
                diff::run(&flags, &mut told, runner, output)
            })
        }
        Command::Validate { flags, settings } => {
            watch::run(runner(settings)?, output, |runner, output| validate::run(&flags, runner, output))
        }
        Command::Test { flags, settings } => {
            let mut told = nigari_test::Told::default();
            watch::run(runner(settings)?, output, |runner, output| {
                test::run(&flags, shows_plans, &mut told, runner, output)
            })
        }
        Command::Stacks { flags } => stacks::run(&flags, output),
        Command::Graph { flags, settings } => graph::run(&flags, &runner(settings)?, output),
        Command::Why { flags, settings } => why::run(&flags, &runner(settings)?, output),
        Command::Eval { flags, settings } => eval::run(&flags, &runner(settings)?, output),
        Command::Console { scope, settings } => console::run(&scope, &runner(settings)?, output),
        Command::Serve { flags } => serve::run(&flags, output),
        Command::Lsp { settings, .. } => lsp::run(inputs(settings)?, output),
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "nigari", &mut script);
            output.results.write_all(&script).map_err(Failure::from)
        }
    };
    let flushed = output.results.flush().map_err(Failure::from);
    timeline.map_or(Ok(()), |timeline| timeline.finish()).and(result).and(flushed)
}
