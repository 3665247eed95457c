//! From a call's source to a directory.

use std::io;
use std::path::Path;

use nigari_model::module_source::{Remote, SourceAddress, join, leads_out};
use nigari_model::version::{Constraint, Version};
use nigari_model::{Code, Environment, FileKind, Problem, RootModule, Span};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use crate::directory::relative_name;
use crate::links::without_links;
use crate::report::unless_partial;
use crate::static_values::Source;
use crate::text::read_text;
use crate::tree::{Node, Site, Tree};
use crate::{Loader, Package, SourceAnswer, SourceRequest};

/// In the data directory.
const INSTALLED: &str = "modules";
const MANIFEST: &str = "modules/modules.json";

pub(crate) struct Packages<'a> {
    loader: &'a Loader<'a>,
    /// Read when first needed.
    manifest: Option<Result<Records, String>>,
    /// Where each local directory that is called really is.
    real: FxHashMap<ArcStr, ArcStr>,
}

type Records = FxHashMap<String, Record>;

/// What `tofu init` installed for one call.
struct Record {
    source: String,
    version: Option<Version>,
    directory: String,
}

pub(crate) struct Location {
    /// `path.module`.
    pub directory: ArcStr,
    pub in_package: Option<String>,
    pub is_local: bool,
    is_from_manifest: bool,
}

/// Where a source leads, as far as can be told without the host.
pub(crate) enum Lead {
    Local(Location),
    Remote(Wanted),
}

pub(crate) struct Wanted {
    remote: Remote,
    version: Option<ArcStr>,
    call: Vec<ArcStr>,
    span: Span,
    /// The error is a sentence that says why there is none.
    installed: Result<Location, String>,
}

impl<'a> Packages<'a> {
    pub fn new(loader: &'a Loader<'a>) -> Packages<'a> {
        Packages { loader, manifest: None, real: FxHashMap::default() }
    }

    pub fn lead(&mut self, tree: &Tree, site: Site, source: &Source) -> Result<Lead, Problem> {
        let call = tree.call(site);
        let at_source = |code, detail| Problem::error(code, detail).at(call.source);
        let address = SourceAddress::parse(&source.address)
            .map_err(|advice| at_source(Code::InvalidModuleSource, advice))?;
        if source.version.is_some()
            && !matches!(address, SourceAddress::Remote(Remote { is_registry: true, .. }))
        {
            let detail = "The call sets `version`, but only a module from a registry has versions. Remove \
                          `version`; a Git source picks its revision with `?ref=`.";
            return Err(at_source(Code::VersionWithoutRegistry, detail));
        }
        let remote = match address {
            SourceAddress::Local(path) => {
                let detail = "This path leads out of the package that the module came in, where nothing else is \
                              installed. Give the other module's full address, or make the package hold both \
                              and name this one after `//`.";
                let location = self.beside(&tree.nodes[site.node], &path);
                return location
                    .map(Lead::Local)
                    .ok_or_else(|| at_source(Code::ModuleSourceLeavesPackage, detail));
            }
            SourceAddress::Remote(remote) => remote,
        };
        let parse = |text| {
            Constraint::parse(text).ok_or_else(|| invalid_constraint().at(call.version.unwrap_or(call.span)))
        };
        let constraint = source.version.as_deref().map(parse).transpose()?;
        let mut names = tree.call_names(site.node);
        names.push(call.name.clone());
        let above = self.loader.environment.root_module.iter().map(|root| root.key.as_str());
        let key = Vec::from_iter(above.chain(names.iter().map(ArcStr::as_str))).join(".");
        let installed = self.installed(&key, &remote, constraint.as_ref());
        Ok(Lead::Remote(Wanted {
            remote,
            version: source.version.clone(),
            call: names,
            span: call.span,
            installed,
        }))
    }

    /// The directory of a root module that is named by its source.
    pub fn locate_root(&mut self, root: &RootModule) -> Result<ArcStr, Box<Problem>> {
        let invalid = |advice| Problem::error(Code::InvalidModuleSource, advice);
        let remote = match SourceAddress::parse(&root.source).map_err(invalid)? {
            SourceAddress::Local(path) => {
                return Ok(relative_name(self.loader.environment, Path::new(&path)));
            }
            SourceAddress::Remote(remote) => remote,
        };
        let constraint =
            root.version.as_deref().map(|it| Constraint::parse(it).ok_or_else(invalid_constraint));
        let installed = self.installed(&root.key, &remote, constraint.transpose()?.as_ref());
        let (version, call) = (root.version.as_deref().map(Into::into), vec![root.key.as_str().into()]);
        let wanted = Wanted { remote, version, call, span: Span::default(), installed };
        let found = self.locate(vec![Lead::Remote(wanted)]).remove(0);
        Ok(found.map_err(|problem| Problem { span: None, ..problem })?.directory)
    }

    /// Asks the host about all of them at once, so that it can fetch them side by side.
    pub fn locate(&self, leads: Vec<Lead>) -> Vec<Result<Location, Problem>> {
        let is_there = |location: &Location| {
            matches!(
                self.loader.environment.kind(Path::new(location.directory.as_str())),
                Ok(FileKind::Directory)
            )
        };
        let requests = leads.iter().filter_map(|lead| match lead {
            Lead::Local(_) => None,
            Lead::Remote(wanted) => Some(SourceRequest {
                source: &wanted.remote.package,
                version: wanted.version.as_deref(),
                call: &wanted.call,
                is_installed: wanted.installed.as_ref().is_ok_and(is_there),
            }),
        });
        let mut answers = (self.loader.find_sources)(&requests.collect::<Vec<_>>()).into_iter();
        let locate = |lead| match lead {
            Lead::Local(location) => Ok(location),
            Lead::Remote(wanted) => self.settle(wanted, answers.next().unwrap_or(Ok(None))),
        };
        leads.into_iter().map(locate).collect()
    }

    fn settle(&self, wanted: Wanted, answer: SourceAnswer) -> Result<Location, Problem> {
        let remote = &wanted.remote;
        let found = match answer {
            Ok(Some(Package { top, directory })) => {
                self.loader.environment.admit_package(&top);
                let below = directory.strip_prefix(&top).unwrap_or(Path::new(""));
                let in_package = join(&relative_name(self.loader.environment, below), &remote.subdirectory);
                Ok(Location { in_package: Some(in_package), ..self.inside(&directory, remote) })
            }
            Ok(None) => wanted
                .installed
                .or_else(|reason| Ok(self.inside(remote.absolute_path().ok_or(reason)?, remote)))
                .map_err(not_installed),
            Err(message) => Err(Problem::error(
                Code::ModuleNotAvailable,
                format!("The module could not be fetched: {message}"),
            )),
        };
        found.map_err(|problem| unless_partial(problem.at(wanted.span), self.loader.environment.partial))
    }

    /// `None` if the path leaves the caller's package.
    fn beside(&mut self, caller: &Node, path: &str) -> Option<Location> {
        let in_package = caller.in_package.as_deref().map(|inside| join(inside, path));
        let directory = Path::new(caller.directory.path.as_str()).join(path);
        let environment = self.loader.environment;
        let mut directory = relative_name(environment, &directory);
        if in_package.is_none() {
            directory =
                self.real.entry(directory).or_insert_with_key(|it| without_links(environment, it)).clone();
        }
        let stays_inside = !in_package.as_deref().is_some_and(leads_out);
        stays_inside.then_some(Location { directory, in_package, is_local: true, is_from_manifest: false })
    }

    fn inside(&self, package: &Path, remote: &Remote) -> Location {
        let directory = relative_name(self.loader.environment, &package.join(&remote.subdirectory));
        Location {
            directory,
            in_package: Some(remote.subdirectory.clone()),
            is_local: false,
            is_from_manifest: false,
        }
    }

    /// The error is a sentence that says why there is none.
    fn installed(
        &mut self,
        key: &str,
        remote: &Remote,
        constraint: Option<&Constraint>,
    ) -> Result<Location, String> {
        let manifest = self.manifest.get_or_insert_with(|| read_manifest(self.loader.environment));
        let records = manifest.as_ref().map_err(String::clone)?;
        let record =
            records.get(key).ok_or("This module comes from elsewhere, and there is no copy of it here.")?;
        if !matches!(SourceAddress::parse(&record.source), Ok(SourceAddress::Remote(it)) if it.is_same(remote))
        {
            return Err("The copy that is installed for this call came from another source.".into());
        }
        match (constraint, &record.version) {
            (Some(_), None) => return Err("The copy that is installed for this call has no version.".into()),
            (Some(constraint), Some(version)) if !constraint.allows(version) => {
                return Err(format!(
                    "Version {version} is installed, which this call's `version` does not allow."
                ));
            }
            _ => {}
        }
        let directory = relative_name(self.loader.environment, Path::new(&record.directory));
        let environment = self.loader.environment;
        let installed = environment.data_directory.join(INSTALLED);
        environment.admit_package(&installed);
        let package = relative_name(environment, &installed.join(key));
        // A registry may itself answer with a subdirectory, which only the installed path shows.
        let inside = directory.strip_prefix(&format!("{package}/")).unwrap_or(&remote.subdirectory);
        Ok(Location { in_package: Some(inside.into()), directory, is_local: false, is_from_manifest: true })
    }
}

fn invalid_constraint() -> Problem {
    let detail = "Write versions with commas between them, each after an optional operator \
                  (=, !=, >, >=, <, <= or ~>), as in \">= 1.2, < 2.0\".";
    Problem::error(Code::InvalidVersionConstraint, detail)
}

fn not_installed(reason: String) -> Problem {
    Problem::error(
        Code::ModuleNotInstalled,
        format!("{reason} Pass `--fetch` to get it, or run `tofu init`."),
    )
}

impl Location {
    /// The problem with a directory that cannot be listed. No installation would mend a local path.
    pub fn unreadable(&self, cause: &str, partial: bool) -> Problem {
        let reason = format!("The module's directory {} cannot be read: {cause}.", self.directory);
        let problem = if self.is_from_manifest {
            not_installed(reason)
        } else {
            Problem::error(Code::UnreadableModuleDirectory, format!("{reason} Check the path in `source`."))
        };
        unless_partial(problem, partial && !self.is_local)
    }
}

/// The records by the names of their calls, with dots between them; or why the file cannot be used.
fn read_manifest(environment: &Environment) -> Result<Records, String> {
    let path = environment.data_directory.join(MANIFEST);
    let name = relative_name(environment, &path);
    let text = match read_text(environment, &path) {
        Ok(file) => file.text,
        Err(error) if error.is(io::ErrorKind::NotFound) => return Ok(Records::default()),
        Err(error) => return Err(error.describe(&name)),
    };
    let document: serde_json::Value =
        serde_json::from_str(&text).map_err(|error| format!("The file {name} is not JSON: {error}."))?;
    let record = |entry: &serde_json::Value| {
        let field = |name: &str| entry[name].as_str().map(String::from);
        let version = entry["Version"].as_str().and_then(Version::parse);
        Some((field("Key")?, Record { source: field("Source")?, version, directory: field("Dir")? }))
    };
    let entries = document["Modules"].as_array().ok_or(format!("The file {name} has no list of modules."))?;
    Ok(entries.iter().filter_map(record).collect())
}
