//! Root variables from flags, in the order that they were written, and from the environment.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use nigari::Options;
use nigari_model::Code;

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

impl Assignment {
    /// `None` if it is not NAME=VALUE. No message may quote the text, which may be sensitive.
    fn of_text(assignment: &str) -> Option<Assignment> {
        assignment
            .split_once('=')
            .map(|(name, text)| Assignment::Text { name: name.into(), text: text.into() })
    }
}

pub struct Variables(Vec<Assignment>);

impl Variables {
    /// Puts the variable flags of `TF_CLI_ARGS_command` and then of `TF_CLI_ARGS` before these, as OpenTofu does.
    pub fn inherit(&mut self, command: &str) -> Result<(), Failure> {
        for name in ["TF_CLI_ARGS".to_owned(), format!("TF_CLI_ARGS_{command}")] {
            let Some(line) = std::env::var_os(&name) else { continue };
            let detail =
                format!("{name} must hold words as a shell reads them, with NAME=VALUE after each -var.");
            let unreadable = || because(Code::UnreadableEnvironmentFlags)(detail);
            self.0.splice(..0, line.to_str().and_then(assignments_in).ok_or_else(unreadable)?);
        }
        Ok(())
    }

    pub fn apply(&self, options: Options, working_directory: &Path) -> Options {
        self.0.iter().fold(options, |options, assignment| match assignment {
            Assignment::Text { name, text } => options.variable_text(name, text),
            Assignment::File(path) => options.variable_file(working_directory.join(path)),
        })
    }
}

/// The other flags on the line are meant for OpenTofu alone.
fn assignments_in(line: &str) -> Option<Vec<Assignment>> {
    let (mut words, mut found) = (shlex::split(line)?.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let (flag, attached) =
            word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value)));
        let mut value = || attached.map(String::from).or_else(|| words.next());
        match flag {
            "-var" | "--var" => found.push(Assignment::of_text(&value()?)?),
            "-var-file" | "--var-file" => found.push(Assignment::File(value()?.into())),
            _ => {}
        }
    }
    Some(found)
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Variables, clap::Error> {
        let flags = VariableFlags::from_arg_matches(matches)?;
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let mut all: Vec<_> =
            positions("var_file").zip(flags.var_file.into_iter().map(Assignment::File)).collect();
        for (position, assignment) in positions("var").zip(flags.var) {
            let malformed = || clap::Error::raw(ErrorKind::InvalidValue, "--var takes NAME=VALUE");
            all.push((position, Assignment::of_text(&assignment).ok_or_else(malformed)?));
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

pub fn with_environment_variables(mut options: Options) -> Result<Options, Failure> {
    for (key, value) in std::env::vars_os() {
        if let Some(name) = key.to_str().and_then(|key| key.strip_prefix("TF_VAR_")) {
            let unreadable =
                |_| because(Code::UnreadableVariableValue)(format!("TF_VAR_{name} is not UTF-8."));
            options = options.environment_variable(name, value.into_string().map_err(unreadable)?);
        }
    }
    Ok(options)
}
