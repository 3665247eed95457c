//! What an edit will do.

use nigari_api::internal::holds_secret;
use nigari_api::{self as api, diff};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Address, Diagnostic, Range, Step, Value, all};

written_by_name!(EntryKind = diff::Kind: Instance, ModuleCall, Output, Provider, ProviderVersion, Backend);
written_by_name!(EntryStatus = diff::Status: Added, Removed, Forgotten, Moved, Changed, Affected);
written_by_name!(WarningKind = diff::WarningKind: MissingMove, ShiftedIndexes, ProtectedRemoval);
written_by_name!(Side = diff::Side: Before, After, Both);

/// How two versions of one root module differ. It holds no secret.
#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    /// Nothing differs, and neither side has an error: the only ground for saying so.
    pub unchanged: bool,
    pub has_errors: bool,
    entries: Vec<Entry>,
    /// What a reviewer may miss.
    hazards: Vec<Hazard>,
    diagnostics: Vec<SidedDiagnostic>,
    /// The text that `nigari diff --json` prints.
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct SidedDiagnostic {
    side: Side,
    #[serde(flatten)]
    diagnostic: Diagnostic,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    kind: EntryKind,
    address: String,
    /// For an instance, the parts of its address.
    resource: Option<Address>,
    previous_address: Option<String>,
    status: EntryStatus,
    changes: Vec<PathChange>,
    /// For what is affected, the addresses from what it reads to what was edited. A long chain keeps its ends.
    chain: Vec<String>,
    chain_length: usize,
    range: Option<Range>,
}

/// One argument, or one part of it. A side on which it is absent is null.
#[derive(Serialize, JsonSchema)]
struct PathChange {
    path: Vec<Option<Step>>,
    path_text: String,
    /// One that holds a secret is a sensitive unknown.
    before: Option<Value>,
    after: Option<Value>,
    /// One line for people, which says how an unknown is made. It is users' text, so escape it.
    before_text: Option<String>,
    after_text: Option<String>,
    sensitive: bool,
    /// It lies under `ignore_changes`.
    ignored: bool,
    /// It was not edited, but may differ from one run to the next.
    volatile: bool,
}

#[derive(Serialize, JsonSchema)]
struct Hazard {
    kind: WarningKind,
    addresses: Vec<String>,
    message: String,
    /// The `moved` block that would keep the object.
    moved_block: Option<String>,
}

impl Comparison {
    pub fn new(diff: &diff::Diff, document: Option<diff::Document<'_>>) -> Comparison {
        let sided = |(side, it): &(diff::Side, api::Diagnostic)| SidedDiagnostic {
            side: (*side).into(),
            diagnostic: it.into(),
        };
        let hazard = |it: &diff::Warning| Hazard {
            kind: it.kind().into(),
            addresses: it.addresses().into(),
            message: it.message().into(),
            moved_block: it.moved_block().map(Into::into),
        };
        Comparison {
            unchanged: diff.is_unchanged(),
            has_errors: diff.has_errors(),
            entries: all(diff.entries()),
            hazards: diff.warnings().iter().map(hazard).collect(),
            diagnostics: diff.diagnostics().iter().map(sided).collect(),
            document: document.and_then(|it| super::plan::document(|out| it.write(out))),
        }
    }
}

impl From<&diff::Entry> for Entry {
    fn from(it: &diff::Entry) -> Entry {
        Entry {
            kind: it.kind().into(),
            address: it.address().into(),
            resource: it.resource().map(Into::into),
            previous_address: it.previous_address().map(Into::into),
            status: it.status().into(),
            changes: all(it.changes()),
            chain: it.chain().into(),
            chain_length: it.chain_length(),
            range: Range::of(it.location()),
        }
    }
}

impl From<&diff::Change> for PathChange {
    fn from(it: &diff::Change) -> PathChange {
        let withheld = api::Value::unknown(api::Type::ANY).sensitive();
        let shown =
            |value| Value::kept(if it.is_sensitive() || holds_secret(value) { &withheld } else { value });
        PathChange {
            path: Step::path(it.path()),
            path_text: it.path_text(),
            before: it.before().map(shown),
            after: it.after().map(shown),
            before_text: it.before_text().map(Into::into),
            after_text: it.after_text().map(Into::into),
            sensitive: it.is_sensitive(),
            ignored: it.is_ignored(),
            volatile: it.is_volatile(),
        }
    }
}
