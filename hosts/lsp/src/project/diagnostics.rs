//! Puts diagnostics into the protocol's terms, and keeps the editor's copy of them true.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::request::InlayHintRefreshRequest;
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Uri,
};
use nigari_api::internal::set_at;
use nigari_api::{Diagnostic, Location};
use nigari_text::some_of;

use super::session::Session;
use crate::client::Client;
use crate::file::{Buffers, File, Role};

/// By file. Those with no place are under `None`.
pub type Report = BTreeMap<Option<PathBuf>, Vec<lsp_types::Diagnostic>>;

/// `directory` is where the names of files start, and `buffers` are those that were evaluated.
pub fn report<'a>(
    found: impl IntoIterator<Item = &'a Diagnostic>,
    directory: &Path,
    buffers: &Buffers,
    client: &Client,
) -> Report {
    let mut files = HashMap::new();
    let mut place = |location: &Location| {
        let find = || File::find(&directory.join(location.file()), buffers, client);
        let file = files.entry(location.file().to_owned()).or_insert_with(find).as_ref()?;
        Some((file.path.clone(), file.locate(location.bytes())))
    };
    let mut report = Report::new();
    for diagnostic in found {
        let Some(severity) = severity(diagnostic) else { continue };
        // A value that its variable refuses is mended where it is written.
        let (path, location) = set_at(diagnostic).or(diagnostic.location()).and_then(&mut place).unzip();
        let edges: HashMap<_, _> =
            diagnostic.cycle_edges().iter().rev().map(|edge| (edge.from(), edge)).collect();
        let members = diagnostic.cycle_members().filter_map(|member| {
            let edge = edges.get(member);
            let own = edge.and_then(|edge| place(edge.location()?)).map(|(_, location)| location);
            let waits = edge.map_or("is in the cycle".into(), |edge| format!("waits for {}", edge.to()));
            let message = client.shown(&format!("{member} {waits}"));
            Some(DiagnosticRelatedInformation { location: own.or(location.clone())?, message })
        });
        let related_information = Some(Vec::from_iter(members)).filter(|members| !members.is_empty());
        report.entry(path).or_default().push(lsp_types::Diagnostic {
            range: location.map(|location| location.range).unwrap_or_default(),
            severity: Some(severity),
            code: Some(NumberOrString::String(diagnostic.code().into())),
            source: Some("nigari".into()),
            message: message(diagnostic, client),
            related_information,
            ..Default::default()
        });
    }
    report
}

/// `None` for what is the normal state of a module in an editor.
fn severity(diagnostic: &Diagnostic) -> Option<DiagnosticSeverity> {
    match diagnostic.code() {
        _ if diagnostic.is_error() => Some(DiagnosticSeverity::ERROR),
        "variable_not_set" => None,
        "module_not_installed" | "stacks_left_out" => Some(DiagnosticSeverity::INFORMATION),
        _ => Some(DiagnosticSeverity::WARNING),
    }
}

fn message(diagnostic: &Diagnostic, client: &Client) -> String {
    let (summary, detail) = (diagnostic.summary(), diagnostic.detail());
    let head = if detail.is_empty() { summary.into() } else { format!("{summary}: {detail}") };
    let values = diagnostic.values().map(|(reference, value)| format!("{reference} is {value}."));
    let others =
        Some(diagnostic.others()).filter(|count| *count > 0).map(|count| format!(" and {count} more"));
    // Any other address only repeats what the place shows.
    let address = diagnostic.address().filter(|it| it.contains('[') || it.starts_with("module."));
    let address = address.map(|address| format!("In {address}{}.", others.unwrap_or_default()));
    let lines = head.lines().map(String::from).chain(values).chain(address);
    Vec::from_iter(lines.map(|line| client.shown(&line))).join("\n")
}

pub struct Publisher {
    client: Arc<Client>,
    /// What the editor has, for each file that is open or has any.
    shown: BTreeMap<PathBuf, PublishDiagnosticsParams>,
    /// The updates that the editor's hints may be from, and how often it was told to ask again.
    hinted: (Vec<u64>, u64),
}

impl Publisher {
    pub fn new(client: Arc<Client>) -> Publisher {
        Publisher { client, shown: BTreeMap::new(), hinted: Default::default() }
    }

    /// A file keeps what it has for as long as a session that it may hear from is running.
    pub fn publish(&mut self, sessions: &[Session], mut others: Report, buffers: &Buffers) {
        let reported =
            sessions.iter().flat_map(|session| session.report.keys()).chain(others.keys()).flatten();
        let open = buffers.values().filter(|file| file.role() != Role::Other).map(|file| &file.path);
        for path in BTreeSet::from_iter(reported.chain(open).chain(self.shown.keys()).cloned()) {
            let key = Some(path.clone());
            let concerned =
                sessions.iter().filter(|it| it.files.contains(&path) || it.report.contains_key(&key));
            if concerned.clone().all(Session::is_settled) {
                let mut diagnostics = merged(&path, concerned);
                diagnostics.extend(others.remove(&key).unwrap_or_default());
                self.show(path.clone(), buffers.get(&path), diagnostics);
            }
        }
        let updates = Vec::from_iter(sessions.iter().map(Session::update));
        if self.client.refreshes_hints
            && !updates.is_empty()
            && updates != self.hinted.0
            && sessions.iter().all(Session::is_settled)
        {
            self.hinted = (updates, self.hinted.1 + 1);
            self.client.outbox.request::<InlayHintRefreshRequest>(format!("hints {}", self.hinted.1), ());
        }
    }

    fn show(&mut self, path: PathBuf, buffer: Option<&Arc<File>>, diagnostics: Vec<lsp_types::Diagnostic>) {
        let before = self.shown.remove(&path);
        let known: Option<Uri> =
            buffer.map(|file| file.uri.clone()).or(before.as_ref().map(|it| it.uri.clone()));
        let Some(uri) = known.or_else(|| self.client.uri(&path)) else { return };
        let params =
            PublishDiagnosticsParams { uri, diagnostics, version: buffer.and_then(|file| file.version) };
        if before.as_ref() != Some(&params) {
            self.client.outbox.notify::<PublishDiagnostics>(params.clone());
        }
        if buffer.is_some() || !params.diagnostics.is_empty() {
            self.shown.insert(path, params);
        }
    }
}

/// What several stacks say alike is said once. It names the stacks, unless the file is the root module's own.
fn merged<'a>(
    path: &Path,
    sessions: impl Iterator<Item = &'a Session> + Clone,
) -> Vec<lsp_types::Diagnostic> {
    let mut all = BTreeMap::<_, (&lsp_types::Diagnostic, Vec<&str>)>::new();
    for session in sessions.clone() {
        let placed = session.report.get(&Some(path.into()));
        let unplaced = session.report.get(&None).filter(|_| session.files.contains(path));
        for diagnostic in placed.into_iter().chain(unplaced).flatten() {
            let key = (diagnostic.range.start, diagnostic.range.end, &diagnostic.message);
            all.entry(key).or_insert((diagnostic, Vec::new())).1.push(&session.recipe.stack.name);
        }
    }
    let is_own = |session: &Session| Some(&*session.recipe.stack.directory) == path.parent();
    let is_plain = sessions.clone().count() == 1 && sessions.into_iter().all(is_own);
    let name = |(diagnostic, stacks): (&lsp_types::Diagnostic, Vec<&str>)| {
        let noun = if stacks.len() == 1 { "Stack" } else { "Stacks" };
        let stacks =
            if is_plain { String::new() } else { format!("\n{noun}: {}", some_of(stacks.into_iter())) };
        lsp_types::Diagnostic { message: diagnostic.message.clone() + &stacks, ..diagnostic.clone() }
    };
    all.into_values().map(name).collect()
}
