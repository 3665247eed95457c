//! Root variables from flags, in the order that they were written, and from the environment.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use nigari::Options;

use super::failure::{Failure, because};

#[derive(Args)]
struct VariableFlags {
    /// Set a root variable. The last of all --var and --var-file wins
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,

    /// Set root variables from a file, named from the working directory
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
}

enum Assignment {
    Text { name: String, text: String },
    File(PathBuf),
}

pub struct Variables(Vec<Assignment>);

impl Variables {
    pub fn apply(&self, options: Options, working_directory: &Path) -> Options {
        self.0.iter().fold(options, |options, assignment| match assignment {
            Assignment::Text { name, text } => options.variable_text(name, text),
            Assignment::File(path) => options.variable_file(working_directory.join(path)),
        })
    }
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Variables, clap::Error> {
        let flags = VariableFlags::from_arg_matches(matches)?;
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let mut all: Vec<_> =
            positions("var_file").zip(flags.var_file.into_iter().map(Assignment::File)).collect();
        for (position, assignment) in positions("var").zip(flags.var) {
            // A value parser's error would quote the text, which may be sensitive.
            let malformed = || clap::Error::raw(ErrorKind::InvalidValue, "--var takes NAME=VALUE");
            let (name, text) = assignment.split_once('=').ok_or_else(malformed)?;
            all.push((position, Assignment::Text { name: name.into(), text: text.into() }));
        }
        all.sort_by_key(|(position, _)| *position);
        Ok(Variables(all.into_iter().map(|(_, assignment)| assignment).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Variables::from_arg_matches(matches).map(|later| self.0.extend(later.0))
    }
}

impl Args for Variables {
    fn augment_args(command: Command) -> Command {
        VariableFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        VariableFlags::augment_args_for_update(command)
    }
}

/// Reads `-var` and `-var-file`, as OpenTofu spells them, as the long flags.
pub fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut are_flags_over = false;
    arguments.map(move |argument| {
        are_flags_over |= argument == "--";
        let flag = argument.as_encoded_bytes().split(|byte| *byte == b'=').next();
        match flag {
            Some(b"-var" | b"-var-file") if !are_flags_over => ["-".into(), argument].into_iter().collect(),
            _ => argument,
        }
    })
}

pub fn with_environment_variables(mut options: Options) -> Result<Options, Failure> {
    for (key, value) in std::env::vars_os() {
        if let Some(name) = key.to_str().and_then(|key| key.strip_prefix("TF_VAR_")) {
            let unreadable =
                |_| because("Unreadable value for a variable")(format!("TF_VAR_{name} is not UTF-8."));
            options = options.environment_variable(name, value.into_string().map_err(unreadable)?);
        }
    }
    Ok(options)
}
