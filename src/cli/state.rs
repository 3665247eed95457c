//! The flags that give an evaluation a prior state, and the reading of it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::{Args, ValueHint};
use nigari::{Diagnostic, Options, ResourceAddress, ResourceMode, State};
use nigari_host::internal::coded_error;
use nigari_model::Code;

use super::failure::Failure;
use super::stacks::Stack;
use super::text::{Palette, Plain, Role};

const LOCAL_STATE: &str = "terraform.tfstate";

#[derive(Args, Clone, Default)]
pub struct StateFlags {
    /// Plan against this state, or with - against what `tofu state pull` pipes in. {stack} and {dir} stand for
    /// a stack's name and folder
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "State")]
    state: Option<PathBuf>,

    /// Have the providers read each object first, and report drift
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(requires_ifs = [("true", "state"), ("true", "plugins")], help_heading = "State")]
    refresh: Option<bool>,

    /// Replace this resource instance, even if it has not changed
    #[arg(long, value_name = "ADDRESS", value_parser = parse_instance, requires = "state", help_heading = "State")]
    replace: Vec<ResourceAddress>,

    /// Plan to delete all that is in the state
    #[arg(long, requires = "state", conflicts_with = "replace", help_heading = "State")]
    destroy: bool,
}

fn parse_instance(text: &str) -> Result<ResourceAddress, String> {
    let address: ResourceAddress = text.parse().map_err(|error: nigari::AddressError| error.to_string())?;
    let is_instance = address.mode() == ResourceMode::Managed && !address.is_placeholder();
    is_instance
        .then_some(address)
        .ok_or_else(|| "only one instance of a managed resource can be named".into())
}

impl StateFlags {
    pub fn is_given(&self) -> bool {
        self.state.is_some()
    }

    pub fn reads_stdin(&self) -> bool {
        self.state.as_deref() == Some(Path::new("-"))
    }

    fn file_of(&self, stack: &Stack) -> Option<PathBuf> {
        let file = self.state.as_ref()?;
        let Some(pattern) = file.to_str() else { return Some(file.clone()) };
        let parts = pattern.split("{dir}").map(|part| part.replace("{stack}", &stack.name));
        Some(Vec::from_iter(parts).join(&stack.directory.to_string_lossy()).into())
    }

    /// Against another's state, a stack would plan to delete all that is in it.
    pub fn check_one_for_each(&self, stacks: &[Stack]) -> Result<(), Failure> {
        let mut owners = BTreeMap::new();
        for stack in stacks {
            if let Some(other) = self.file_of(stack).and_then(|file| owners.insert(file, &stack.name)) {
                let detail = format!(
                    "A state belongs to one stack, and --state gives {other} and {} the same. Choose one with \
                     --stack, or name a file for each, as in '{{dir}}/{LOCAL_STATE}' or 'states/{{stack}}.tfstate'.",
                    stack.name
                );
                return Err(Failure::Other(coded_error(Code::CannotReadState, detail)));
            }
        }
        Ok(())
    }

    /// It is no diagnostic, since nothing is wrong with a plan from nothing.
    pub fn hint_at_unused(&self, stack: &Stack, palette: Palette) {
        let file = stack.directory.join(LOCAL_STATE);
        if !self.is_given() && file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
            let name = file.strip_prefix(".").unwrap_or(&file).to_string_lossy();
            let hint = format!("This plan starts from nothing. To plan against {name}, pass it to --state.");
            _ = writeln!(io::stderr(), "{} {}\n", palette.paint(Role::Heading, "Hint:"), Plain(&hint));
        }
    }
}

#[derive(Default)]
pub struct PriorState {
    flags: StateFlags,
    /// A pipe can be read only once.
    piped: OnceLock<Result<State, Diagnostic>>,
}

impl PriorState {
    pub fn new(flags: StateFlags) -> PriorState {
        PriorState { flags, piped: OnceLock::new() }
    }

    /// The file that [`apply`](PriorState::apply) reads.
    pub fn file_of(&self, stack: &Stack) -> Option<PathBuf> {
        self.flags.file_of(stack).filter(|_| !self.flags.reads_stdin())
    }

    pub fn apply(&self, options: Options, stack: &Stack) -> Result<Options, Failure> {
        let (flags, Some(file)) = (&self.flags, self.flags.file_of(stack)) else { return Ok(options) };
        let state = match flags.reads_stdin() {
            true => self.piped.get_or_init(|| decode(read_stdin(), "Standard input")).clone(),
            false => decode(std::fs::read(&file), file.display()),
        };
        let options = options.state(state.map_err(Failure::OfStack)?);
        let options = options.refresh(flags.refresh == Some(true)).destroy(flags.destroy);
        Ok(flags.replace.iter().cloned().fold(options, Options::replace))
    }
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

fn decode(bytes: io::Result<Vec<u8>>, name: impl Display) -> Result<State, Diagnostic> {
    let unreadable = |error: &dyn Display| coded_error(Code::CannotReadState, format!("{name}: {error}"));
    State::from_json(&bytes.map_err(|it| unreadable(&it))?).map_err(|it| unreadable(&it))
}
