//! What a user supplies, and which of it an instance gets.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use nigari_host::internal::coded_error;
use nigari_host::{Diagnostic, Location, Override, OverrideRequest, Overrides, Target, Value};
use nigari_model::{Code, Files, ModuleAddress, Phase, ResourceAddress, ResourceMode};

use crate::PureData;
use crate::sources::Source;
use crate::table::Table;

/// The attributes that hold the outputs of another configuration. Nobody supplies all of those, so one that is
/// left out is unknown, where any other object is taken to be whole.
const FOREIGN_OUTPUTS: [(&str, &str); 3] = [
    ("terraform_remote_state", "outputs"),
    ("tfe_outputs", "nonsensitive_values"),
    ("tfe_outputs", "values"),
];

/// Values for data sources, resources and modules, written as in the files of `tofu test`.
///
/// What is not supplied stays as it would be without a provider. No provider is asked about an instance that
/// is overridden, is in an overridden module, or belongs to a mocked provider.
#[derive(Clone, Default)]
pub struct Mocks {
    pub(crate) overrides: Scope,
    pub(crate) modules: Table<Entry>,
    /// By the root module's name for the configuration: `aws`, `aws.eu`.
    pub(crate) providers: HashMap<String, Scope>,
    /// Those that are not read yet.
    pub(crate) sources: Vec<Source>,
    /// In a test file: the errors of the runs that these hold for.
    pub(crate) mistakes: Vec<Diagnostic>,
}

/// What holds for all instances, or for those of one provider.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub resources: Table<Entry>,
    pub defaults: HashMap<(ResourceMode, String), Supply>,
    /// Of the instances that have no [`Supply`].
    pub is_late: bool,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub target: Target,
    pub supply: Supply,
}

/// What one block gives.
#[derive(Clone)]
pub(crate) struct Supply {
    /// An object.
    pub values: Value,
    /// `override_during = apply`: a plan does not have the values for a managed resource.
    pub is_late: bool,
    pub location: Location,
}

impl Mocks {
    /// Nothing supplied.
    pub fn new() -> Mocks {
        Mocks::default()
    }

    /// Reads a file, or gives all its mistakes. `file` is the name that diagnostics show. If that ends in
    /// `.json`, the text is in JSON syntax.
    pub fn parse(file: &str, text: &str) -> Result<Mocks, Vec<Diagnostic>> {
        crate::file::read(file, text)
    }

    /// Reads the `*.tfmock.hcl` and `*.tfmock.json` files that the `source` of a `mock_provider` names, by a path that
    /// starts at `directory`. The blocks inside the `mock_provider` win over theirs. Until they are read, each instance
    /// of that provider fails.
    pub fn with_sources(self, files: &dyn Files, directory: &Path) -> Result<Mocks, Vec<Diagnostic>> {
        crate::sources::read(self, files, directory, false)
    }

    /// Adds `later`, which wins where both have the same target, or defaults for the same type.
    #[must_use]
    pub fn and(mut self, later: Mocks) -> Mocks {
        self.overrides.add(later.overrides);
        add_all(&mut self.modules, &later.modules);
        self.sources.extend(later.sources);
        self.mistakes.extend(later.mistakes);
        for (name, scope) in later.providers {
            self.providers.entry(name).or_default().add(scope);
        }
        self
    }

    /// The attributes that are supplied for an instance, as an object: those of its override, or else those of
    /// its provider's defaults that its block does not set.
    pub fn values(&self, request: &OverrideRequest<'_>) -> Option<Value> {
        self.find(request).map(|(values, _)| values)
    }

    /// Whether an instance is in an overridden module or belongs to a mocked provider, so that no provider is
    /// asked about it even if it has no [`values`](Mocks::values).
    pub fn withholds(&self, request: &OverrideRequest<'_>) -> bool {
        let mut modules = std::iter::successors(Some(request.address().module()), |it| it.parent());
        self.provider_of(request).is_some() || modules.any(|module| self.outputs(module).is_some())
    }

    fn provider_of(&self, request: &OverrideRequest<'_>) -> Option<&Scope> {
        self.providers.get(request.provider_name()?)
    }

    fn find(&self, request: &OverrideRequest<'_>) -> Option<(Value, &Location)> {
        let address = request.address();
        let (supply, is_default) = self.supply(address, request.provider_name())?;
        let waits =
            supply.is_late && request.phase() != Phase::Apply && address.mode() == ResourceMode::Managed;
        let is_unset = |name: &str| request.config().get(name).is_none_or(|written| written.is_null());
        let given = supply.values.entries().filter(|(name, _)| !waits && (!is_default || is_unset(name)));
        Some((Value::object(given), &supply.location))
    }

    /// The block that holds for an instance, and whether it has the defaults of a type.
    pub(crate) fn supply(
        &self,
        address: &ResourceAddress,
        provider: Option<&str>,
    ) -> Option<(&Supply, bool)> {
        let (instance, provider) =
            (Target::from(address), provider.and_then(|name| self.providers.get(name)));
        for scope in [&self.overrides].into_iter().chain(provider) {
            if let Some(entry) = scope.resources.find(&instance).ok()? {
                return Some((&entry.supply, false));
            }
        }
        Some((provider?.defaults.get(&(address.mode(), address.type_name().into()))?, true))
    }
}

impl Scope {
    pub fn add(&mut self, later: Scope) {
        add_all(&mut self.resources, &later.resources);
        self.defaults.extend(later.defaults);
        self.is_late = later.is_late;
    }
}

fn add_all(table: &mut Table<Entry>, later: &Table<Entry>) {
    later.entries().for_each(|entry| _ = table.insert(&entry.target, entry.clone()));
}

impl Overrides for Mocks {
    fn serves(&self, _: ResourceMode, _: &str) -> bool {
        !(self.overrides.resources.is_empty() && self.modules.is_empty() && self.providers.is_empty())
    }

    fn resolve(&self, request: &OverrideRequest<'_>) -> Result<Option<Override>, Diagnostic> {
        if let Some(unread) = self.sources.iter().find(|it| request.provider_name() == Some(&it.provider)) {
            let detail = "The host has not read these files. It must call `Mocks::with_sources`.";
            return Err(coded_error(Code::CannotReadMocks, detail).located(unread.location.clone()));
        }
        let Some((values, location)) = self.find(request) else {
            return match self.withholds(request) {
                true => Ok(PureData.resolve(request)?.or_else(|| Some(Override::unread()))),
                false => Ok(None),
            };
        };
        let type_name = request.address().type_name();
        let attributes = values.entries().map(|(name, value)| {
            (name, if FOREIGN_OUTPUTS.contains(&(type_name, name)) { value.incomplete() } else { value })
        });
        Ok(Some(Override::new(Value::object(attributes)).written_at(location.clone())))
    }

    fn outputs(&self, module: &ModuleAddress) -> Option<Value> {
        if self.modules.is_empty() {
            return None;
        }
        self.modules.find(&module.into()).ok()?.map(|entry| entry.supply.values.clone())
    }

    fn targets(&self) -> Vec<Target> {
        let scopes = self.providers.values().chain([&self.overrides]);
        let entries = scopes.flat_map(|scope| scope.resources.entries()).chain(self.modules.entries());
        entries.map(|entry| entry.target.clone()).collect()
    }
}

/// Leaves out the values, which may be secret.
impl fmt::Debug for Mocks {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Mocks").field("targets", &self.targets().len()).finish_non_exhaustive()
    }
}
