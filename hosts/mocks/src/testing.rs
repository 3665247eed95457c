//! The mocks of a test file. Unlike those of a plan, they make up what is not supplied.

use std::path::Path;
use std::sync::Arc;

use nigari_changes::{overlaid, supplied, unread_value};
use nigari_host::internal::coded_error;
use nigari_host::{Diagnostic, Overrides, Request, Response, Target, Value};
use nigari_model::{Code, Files, ModuleAddress, Phase, ResourceAddress, ResourceMode, Schema};

use crate::Mocks;
use crate::generate::completed;

/// The `mock_provider` and `override_*` blocks of a test file, and of each of its runs.
pub struct TestMocks {
    file: Mocks,
    runs: Vec<Mocks>,
}

impl TestMocks {
    /// Reads them out of a test file, with the files that they name, whose paths start at `directory`.
    pub fn parse(
        name: &str,
        text: &str,
        files: &dyn Files,
        directory: &Path,
    ) -> Result<TestMocks, Vec<Diagnostic>> {
        let (file, runs) = crate::file::read_test(name, text)?;
        Ok(TestMocks { file: crate::sources::read(file, files, directory, true)?, runs })
    }

    /// The mocked provider configurations, in no set order: `aws`, `aws.eu`.
    pub fn providers(&self) -> impl Iterator<Item = &str> {
        self.file.providers.keys().map(String::as_str)
    }

    /// Those that hold for the run at a position.
    pub fn of_run(&self, position: usize) -> RunMocks {
        RunMocks(self.file.clone().and(self.runs.get(position).cloned().unwrap_or_default()))
    }
}

/// The mocks of one run: its own overrides, then the file's, then those of an instance's provider, then its defaults.
pub struct RunMocks(Mocks);

impl RunMocks {
    /// What keeps the run from starting.
    pub fn mistakes(&self) -> &[Diagnostic] {
        &self.0.mistakes
    }

    /// What the configuration must have. A provider's own overrides may name anything.
    pub fn targets(&self) -> Vec<Target> {
        let entries = self.0.overrides.resources.entries().chain(self.0.modules.entries());
        entries.map(|entry| entry.target.clone()).collect()
    }

    /// The outputs of a module instance, if it is overridden.
    pub fn outputs(&self, module: &ModuleAddress) -> Option<Value> {
        self.0.outputs(module)
    }

    /// Whether an instance needs no provider. `mock` names the `mock_provider` that it belongs to, if it does.
    pub fn covers(&self, address: &ResourceAddress, mock: Option<&str>) -> bool {
        mock.is_some() || self.0.supply(address, None).is_some()
    }

    /// The result of an instance that it [covers](RunMocks::covers). With no schema, what is neither written nor
    /// supplied is unknown.
    pub fn respond(&self, request: &Request, mock: Option<&str>) -> Result<Response, Diagnostic> {
        let (address, config) = (request.address(), nigari_values::Value::from(request.config().clone()));
        let found = self.0.supply(address, mock);
        let is_late = match found {
            Some((supply, _)) => supply.is_late,
            None => mock.and_then(|name| self.0.providers.get(name)).is_some_and(|it| it.is_late),
        };
        let is_new = address.mode() == ResourceMode::Managed && request.prior().is_none();
        let waits = request.waits_for_apply() || is_late && is_new && request.phase() == Phase::Plan;
        let given = found.map(|(supply, _)| nigari_values::Value::from(supply.values.clone()));
        let result = match request.schema().map(Arc::<Schema>::from) {
            Some(schema) => completed(&config, given.as_ref(), &schema, address)
                .map(|result| if waits { unread_value(&config, &schema) } else { result }),
            None => {
                let written = nigari_values::Value::from(request.default_response().value());
                let given = given.filter(|_| !waits).map(|it| supplied(&it, address.type_name(), None));
                given.transpose().map(|given| given.map_or(written.clone(), |it| overlaid(&written, &it)))
            }
        };
        let refusal = |reason| {
            let place = found.map(|(supply, _)| format!(" at {}", supply.location)).unwrap_or_default();
            coded_error(
                Code::InvalidOverride,
                format!("The values that are supplied{place} cannot be used. {reason}"),
            )
        };
        let response = Response::new(result.map_err(refusal)?.into());
        Ok(if waits || request.is_in_check() && request.phase() == Phase::Plan {
            response.put_off()
        } else {
            response
        })
    }
}
