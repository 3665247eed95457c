//! The flags of every command that evaluates, and what they and the environment make of [`Options`].

use std::env;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::{Args, ValueHint, value_parser};
use nigari::{ConfinedFiles, Limit, Options};

use super::failure::{Failure, about, because};
use super::variables::{Variables, with_environment_variables};

const LIMITS: [(&str, Limit); 7] = [
    ("file-size", Limit::FileSize),
    ("nesting-depth", Limit::NestingDepth),
    ("module-depth", Limit::ModuleDepth),
    ("nodes", Limit::Nodes),
    ("value-size", Limit::ValueSize),
    ("number-digits", Limit::NumberDigits),
    ("iterations", Limit::Iterations),
];

#[derive(Args)]
#[command(next_help_heading = "Evaluation")]
pub struct Settings {
    #[command(flatten)]
    variables: Variables,

    /// The value of terraform.workspace [default: TF_WORKSPACE, or "default"]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,

    /// Take unset variables and modules that are not installed as unknown, with a warning
    #[arg(long)]
    partial: bool,

    /// Refuse what OpenTofu would: a cycle between blocks, an unknown count or for_each
    #[arg(long)]
    strict: bool,

    /// How many threads evaluate [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,

    /// Read no module or file outside DIR
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    confine: Option<PathBuf>,

    /// Change a limit: file-size, nesting-depth, module-depth, nodes, value-size, number-digits, iterations
    #[arg(long = "limit", value_name = "NAME=N", value_parser = parse_limit)]
    limits: Vec<(Limit, u64)>,
}

fn parse_limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, number) = text.split_once('=').ok_or("write NAME=N, such as nodes=100000")?;
    let unknown = || format!("the limits are {}", LIMITS.map(|(name, _)| name).join(", "));
    let (_, limit) = LIMITS.into_iter().find(|(known, _)| *known == name).ok_or_else(unknown)?;
    Ok((limit, number.parse().map_err(|_| "N must be a whole number")?))
}

/// The settings, with what they name read once for all evaluations.
pub struct Inputs {
    settings: Settings,
    working_directory: PathBuf,
    clock: SystemTime,
    confinement: Option<ConfinedFiles>,
}

impl Inputs {
    pub fn read(settings: Settings) -> Result<Inputs, Failure> {
        let confine =
            |folder| ConfinedFiles::new(folder).map_err(about("Cannot confine to the folder", folder));
        Ok(Inputs {
            working_directory: env::current_dir().map_err(because("No working directory"))?,
            clock: SystemTime::now(),
            confinement: settings.confine.as_deref().map(confine).transpose()?,
            settings,
        })
    }

    /// The options for one root module.
    pub fn options(&self, directory: &Path) -> Result<Options, Failure> {
        let settings = &self.settings;
        let mut options = Options::new(directory)
            .working_directory(&self.working_directory)
            .clock(self.clock)
            .partial(settings.partial)
            .strict(settings.strict);
        options = settings.variables.apply(with_environment_variables(options)?, &self.working_directory);
        options =
            settings.limits.iter().fold(options, |options, (limit, value)| options.limit(*limit, *value));
        let inherited = || env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty());
        if let Some(workspace) = settings.workspace.clone().or_else(inherited) {
            options = options.workspace(workspace);
        }
        if let Some(home) = env::home_dir() {
            options = options.home_directory(home);
        }
        if let Some(files) = &self.confinement {
            options = options.files(files.clone());
        }
        Ok(options)
    }
}

pub fn cache_directory() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("nigari"))
}
