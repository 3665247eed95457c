//! A test file as it is written. Nothing in it is evaluated yet, but for its constants.

mod reader;

use std::collections::BTreeMap;

use nigari_api::language::{Body, Expression};
use nigari_api::{Diagnostic, Location, ResourceAddress, Target};
use nigari_mocks::TestMocks;

pub use reader::read;

/// The mistakes that keep a test file from running. `path` starts at `module`, as do the names in their places.
pub fn mistakes_in(path: &str, files: &dyn nigari_api::Files, module: &std::path::Path) -> Vec<Diagnostic> {
    read(path, files, module).err().unwrap_or_default()
}

pub struct TestFile {
    /// From the module, with `/` between its steps.
    pub path: String,
    pub variables: Variables,
    /// The bodies of its `provider` blocks, by their names: `aws`, `aws.eu`.
    pub providers: BTreeMap<String, Body>,
    pub mocks: TestMocks,
    pub runs: Vec<Run>,
}

pub type Variables = BTreeMap<String, Expression>;

pub struct Run {
    pub name: String,
    pub location: Location,
    pub applies: bool,
    pub variables: Variables,
    /// `None` for the module under test.
    pub module: Option<Module>,
    /// Runs with the same key share a state. That of the module under test is empty.
    pub state_key: String,
    pub is_parallel: bool,
    pub providers: Vec<Passing>,
    pub options: PlanOptions,
    pub expected_failures: Vec<Written>,
    pub assertions: Vec<Assertion>,
}

#[derive(Clone)]
pub struct Module {
    pub source: String,
    pub version: Option<String>,
    /// What `tofu init` installs it under.
    pub key: String,
    pub location: Location,
}

/// One entry of a run's `providers`.
pub struct Passing {
    pub in_module: String,
    pub in_file: Written,
}

#[derive(Default)]
pub struct PlanOptions {
    pub is_refresh_only: bool,
    pub targets: Vec<Target>,
    pub replacements: Vec<ResourceAddress>,
}

/// A reference that is not evaluated.
pub struct Written {
    pub text: String,
    pub location: Location,
}

pub struct Assertion {
    pub condition: Expression,
    pub message: Expression,
}

impl TestFile {
    /// JSON may have all of a file on one line, so there a snippet shows no literal beside its own place.
    pub fn guarded(&self, diagnostic: Diagnostic) -> Diagnostic {
        match diagnostic
            .location()
            .filter(|it| it.file() == self.path && self.path.ends_with(".json"))
            .cloned()
        {
            Some(place) => diagnostic.hiding_literals(Some(&place)),
            None => diagnostic,
        }
    }
}

impl Run {
    /// Whether it, or a variable of its file, may read the outputs of one of these.
    pub fn reads_any(&self, file: &TestFile, others: &[Run]) -> bool {
        let assertions = self.assertions.iter().flat_map(|it| [&it.condition, &it.message]);
        let expressions = file.variables.values().chain(self.variables.values()).chain(assertions);
        let bodies = file.providers.values().flat_map(Body::references);
        expressions.flat_map(Expression::references).chain(bodies).any(|reference| {
            let mut names = reference.text().split(['.', '[']);
            names.next() == Some("run")
                && names
                    .next()
                    .is_none_or(|name| name.starts_with('"') || others.iter().any(|it| it.name == name))
        })
    }
}
