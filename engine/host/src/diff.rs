//! What an edit to a configuration will do, told with no state and no credentials.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use nigari_changes::diff::{self as inner, Subject};
pub use nigari_changes::diff::{Status, WarningKind};
use nigari_model::ResourceAddress;
use nigari_values::PathStep;

use crate::location::locate;
use crate::plan::PlanRecord;
use crate::{Diagnostic, Error, Location, Plan, Value};

/// All that differs between two plans of one stack. A clone is O(1).
///
/// If OpenTofu would plan a change to an instance because of the edit, the instance is listed. Unknowns are
/// compared by how they are made, so a refactoring lists nothing.
#[derive(Clone)]
pub struct Diff(Arc<Record>);

struct Record {
    plans: [Plan; 2],
    entries: Vec<Entry>,
    warnings: Vec<Warning>,
    diagnostics: Vec<(Side, Diagnostic)>,
}

/// Which side of a diff has a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// Only the earlier.
    Before,
    /// Only the later.
    After,
    /// Both. It has the later one's place.
    Both,
}

impl Diff {
    /// Compares the plans of two evaluations whose options were `traced`. `None` is a side on which the stack
    /// does not exist. A side that could not be evaluated at all gives no entries, only its errors.
    pub fn between(before: Option<&Plan>, after: Option<&Plan>) -> Result<Diff, Error> {
        let sides = [side_of(before)?, side_of(after)?];
        let comparison = match &sides {
            [Some(before), Some(after)] => inner::compare(before, after),
            _ => inner::Comparison::default(),
        };
        let plans = [before, after].map(|plan| plan.cloned().unwrap_or_else(|| PlanRecord::default().into()));
        let entry = |inner: inner::Entry| {
            let traced = plans[usize::from(inner.is_in_later)].traced();
            Entry::new(traced.zip(inner.span).and_then(|(it, span)| locate(&it.sources, span)), inner)
        };
        Ok(Diff(Arc::new(Record {
            entries: comparison.entries.into_iter().map(entry).collect(),
            warnings: comparison.warnings.into_iter().map(Warning).collect(),
            diagnostics: merged(plans.each_ref().map(Plan::diagnostics)),
            plans,
        })))
    }

    /// All that differs, sorted by kind and then by address.
    pub fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    /// Those that are resource instances or placeholders.
    pub fn instances(&self) -> impl Iterator<Item = &Entry> {
        self.entries().iter().filter(|entry| entry.kind() == Kind::Instance)
    }

    /// What a reviewer is likely to miss.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// The errors and warnings of both sides. One that both have comes once.
    pub fn diagnostics(&self) -> &[(Side, Diagnostic)] {
        &self.0.diagnostics
    }

    /// The earlier side. It is empty if the stack did not exist.
    pub fn before(&self) -> &Plan {
        &self.0.plans[0]
    }

    /// The later side. It is empty if the stack exists no more.
    pub fn after(&self) -> &Plan {
        &self.0.plans[1]
    }

    /// Whether either side has an error, so that the entries may not be all.
    pub fn has_errors(&self) -> bool {
        self.0.plans.iter().any(Plan::has_errors)
    }

    /// Whether it is sure that nothing differs: there is no entry, and no error.
    pub fn is_unchanged(&self) -> bool {
        self.entries().is_empty() && !self.has_errors()
    }

    /// Writes it as one line of JSON, which holds no secret.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        Document::new(self).write(out)
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Diff");
        fields.field("entries", &self.entries()).field("warnings", &self.warnings());
        fields.field("diagnostics", &self.diagnostics()).finish_non_exhaustive()
    }
}

/// `None` for a plan that has only errors.
fn side_of(plan: Option<&Plan>) -> Result<Option<inner::Side<'_>>, Error> {
    let Some(plan) = plan else { return Ok(Some(inner::Side::default())) };
    let Some(configuration) = plan.configuration() else {
        return Ok((!plan.has_errors()).then(inner::Side::default));
    };
    let traced = plan.traced().ok_or(Error::NotTraced)?;
    let instances = plan.unsorted_resources().iter().filter_map(|it| it.0.notes.as_ref()?.item.as_deref());
    Ok(Some(inner::Side::new(&configuration.root, instances.chain(&traced.items).collect())))
}

/// Lines move with any edit above them, so two diagnostics are one if all else about them is the same.
fn merged([before, after]: [&[Diagnostic]; 2]) -> Vec<(Side, Diagnostic)> {
    let key = |it: &Diagnostic| {
        let file = it.location().map(|location| location.file().to_owned());
        (it.is_error(), it.code().to_owned(), it.detail().to_owned(), it.address().map(str::to_owned), file)
    };
    let [earlier, later] =
        [before, after].map(|all| all.iter().map(key).collect::<std::collections::HashSet<_>>());
    let gone = before.iter().filter(|it| !later.contains(&key(it))).map(|it| (Side::Before, it.clone()));
    let side = |it: &Diagnostic| if earlier.contains(&key(it)) { Side::Both } else { Side::After };
    gone.chain(after.iter().map(|it| (side(it), it.clone()))).collect()
}

/// A diff's JSON, to be written with [`write`](Document::write).
#[derive(Clone, Debug)]
#[must_use]
pub struct Document<'a> {
    diff: &'a Diff,
    directory: Option<&'a str>,
    stack: Option<&'a str>,
    stack_status: Option<&'a str>,
}

impl<'a> Document<'a> {
    /// All that [`Diff::write_json`] writes.
    pub fn new(diff: &'a Diff) -> Document<'a> {
        Document { diff, directory: None, stack: None, stack_status: None }
    }

    /// Adds the key `directory`, which tells the lines of several diffs apart.
    pub fn directory(self, name: &'a str) -> Document<'a> {
        Document { directory: Some(name), ..self }
    }

    /// Adds the key `stack`, which tells apart the diffs of one directory.
    pub fn stack(self, name: &'a str) -> Document<'a> {
        Document { stack: Some(name), ..self }
    }

    /// Adds the key `stack_status`, which says what became of the stack as a whole.
    pub fn stack_status(self, status: &'a str) -> Document<'a> {
        Document { stack_status: Some(status), ..self }
    }

    /// Writes it as [`Diff::write_json`] does.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let name = |side: &Side| match side {
            Side::Before => "before",
            Side::After => "after",
            Side::Both => "both",
        };
        let view = nigari_report::Diff {
            directory: self.directory,
            stack: self.stack,
            stack_status: self.stack_status,
            entries: self.diff.entries().iter().map(|entry| &entry.inner).collect(),
            warnings: self.diff.warnings().iter().map(|warning| &warning.0).collect(),
            diagnostics: self.diff.diagnostics().iter().map(|(side, it)| (name(side), it)).collect(),
            has_errors: self.diff.has_errors(),
        };
        view.write(&mut out)
    }
}

/// What an [`Entry`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A resource instance of any mode, or a placeholder.
    Instance,
    /// An instance of a call whose module is missing, or whose remote source or version differs.
    ModuleCall,
    /// An output of the root module.
    Output,
    /// A provider configuration.
    Provider,
    /// What is required of a provider's version, and what the lock file says.
    ProviderVersion,
    /// The `backend` or `cloud` block.
    Backend,
}

/// One thing that differs.
#[derive(Clone)]
pub struct Entry {
    inner: inner::Entry,
    address: String,
    previous_address: Option<String>,
    changes: Vec<Change>,
    location: Option<Location>,
}

fn resource(subject: &Subject) -> Option<&ResourceAddress> {
    if let Subject::Instance(address) = subject { Some(address) } else { None }
}

impl Entry {
    fn new(location: Option<Location>, inner: inner::Entry) -> Entry {
        let change = |it: &inner::Change| Change {
            values: it.values.clone().map(|it| it.map(Value)),
            inner: it.clone(),
        };
        Entry {
            address: inner.subject.to_string(),
            previous_address: inner.previous.as_ref().map(ToString::to_string),
            changes: inner.changes.iter().map(change).collect(),
            location,
            inner,
        }
    }

    /// What it is about.
    pub fn kind(&self) -> Kind {
        match self.inner.subject {
            Subject::Instance(_) | Subject::Import(_) => Kind::Instance,
            Subject::Call(_) => Kind::ModuleCall,
            Subject::Output(_) => Kind::Output,
            Subject::Provider(_) => Kind::Provider,
            Subject::Version(_) => Kind::ProviderVersion,
            Subject::Backend => Kind::Backend,
        }
    }

    /// Its address after any moves: `aws_vpc.v["a"]`, `module.m`, `output.o`, `provider.aws`, `hashicorp/aws`, `backend`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The same, if it is a resource instance or a placeholder.
    pub fn resource(&self) -> Option<&ResourceAddress> {
        resource(&self.inner.subject)
    }

    /// Where it was, if it has moved.
    pub fn previous_address(&self) -> Option<&str> {
        self.previous_address.as_deref()
    }

    /// The same, if it is a resource instance or a placeholder.
    pub fn previous_resource(&self) -> Option<&ResourceAddress> {
        self.inner.previous.as_ref().and_then(resource)
    }

    /// How it differs.
    pub fn status(&self) -> Status {
        self.inner.status
    }

    /// Each path that differs. For what only one side has, each argument; and for what is affected, each
    /// argument that reads the unknown.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// If it is affected, the addresses from what it reads to what was edited. A chain of more than 8 keeps its
    /// first 7 and its last.
    pub fn chain(&self) -> &[String] {
        &self.inner.chain
    }

    /// The length of the whole chain.
    pub fn chain_length(&self) -> usize {
        self.inner.chain_length
    }

    /// The header of its block, on the later side if it is there.
    pub fn location(&self) -> Option<Location> {
        self.location.clone()
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Entry");
        fields.field("address", &self.address).field("status", &self.status());
        fields.field("changes", &self.changes).finish_non_exhaustive()
    }
}

/// One path of an [`Entry`], with what each side has there.
#[derive(Clone)]
pub struct Change {
    inner: inner::Change,
    values: [Option<Value>; 2],
}

impl Change {
    /// The way to it. What is no argument begins with a name in brackets, such as `(for_each)` or `(provider)`.
    pub fn path(&self) -> &[PathStep] {
        &self.inner.path
    }

    /// The same as text: `tags.Name`, `ingress[0].port`. It is empty for the whole of an output.
    pub fn path_text(&self) -> String {
        let steps = |path: &[PathStep]| path.iter().map(ToString::to_string).collect::<String>();
        match self.path() {
            [PathStep::Name(name), rest @ ..] if self.inner.is_setting => name.clone() + &steps(rest),
            path => steps(path).trim_start_matches('.').into(),
        }
    }

    /// The earlier value, with its secrets marked; `None` if it was absent.
    pub fn before(&self) -> Option<&Value> {
        self.values[0].as_ref()
    }

    /// The later value, with its secrets marked; `None` if it is absent.
    pub fn after(&self) -> Option<&Value> {
        self.values[1].as_ref()
    }

    /// The earlier value as one short line with no secret, and each unknown as it is made: `"${aws_vpc.main.id}-a"`.
    /// A long one leaves out what the later value has too.
    pub fn before_text(&self) -> Option<&str> {
        self.inner.texts[0].as_deref()
    }

    /// The same of the later value. The two can read alike, as secrets and `timestamp()` do.
    pub fn after_text(&self) -> Option<&str> {
        self.inner.texts[1].as_deref()
    }

    /// Whether the whole value is secret on either side.
    pub fn is_sensitive(&self) -> bool {
        self.inner.is_sensitive()
    }

    /// Whether it was not edited, but may differ from one run to the next: it holds `timestamp()` or `uuid()`, or
    /// something of which it cannot be told how it is made.
    pub fn is_volatile(&self) -> bool {
        self.inner.is_volatile
    }

    /// Whether `ignore_changes` covers it, so that it counts only when the object is replaced.
    pub fn is_ignored(&self) -> bool {
        self.inner.is_ignored
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.before_text(), self.after_text()].map(|it| it.unwrap_or("(absent)"));
        write!(out, "{}: {before} -> {after}", self.path_text())
    }
}

/// Something that a reviewer is likely to miss.
#[derive(Clone, Debug)]
pub struct Warning(inner::Warning);

impl Warning {
    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        self.0.kind
    }

    /// What it concerns. For a missing move, that is its `from` and its `to`.
    pub fn addresses(&self) -> &[String] {
        &self.0.addresses
    }

    /// A sentence or two for people.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For a missing move, the block to add to the root module.
    pub fn moved_block(&self) -> Option<&str> {
        self.0.moved_block.as_deref()
    }
}

/// How an unknown of a traced plan is made, as one short line with no secret: `"${aws_vpc.main.id}-a"`.
/// Any other value reads as it is displayed.
pub fn formula(value: &Value) -> String {
    inner::formula(&value.0).unwrap_or_else(|| value.to_string())
}
