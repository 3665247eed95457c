//! A diff as the graph's page: the later side, with what the change removes.

use std::io;
use std::path::Path;

use nigari::Diagnostic;
use nigari::diff::{Entry, Kind, Status};
use rustc_hash::FxHashMap;

use super::batch::Compared;
use super::entry::Style;
use super::report::Total;
use super::{Printer, text};
use crate::cli::graph::{Graph, Page};
use crate::cli::output::{Output, text_of};
use crate::cli::text::Plain;

pub struct DiffPage(Page);

impl DiffPage {
    pub fn new(directory: &Path) -> DiffPage {
        DiffPage(Page::new(directory))
    }

    fn add(&mut self, compared: &Compared) {
        let (diff, page) = (&compared.diff, &mut self.0);
        let title = compared.pair.stack().was_found.then(|| compared.title());
        let is_gone = |entry: &Entry| matches!(entry.status(), Status::Removed | Status::Forgotten);
        let (earlier, later) = (diff.before().resources(), diff.after().resources());
        let (mut instances, mut of_node, mut others) =
            (Vec::from_iter(later), FxHashMap::default(), Vec::new());
        for entry in compared.entries() {
            match entry.previous_resource().or(entry.resource()).filter(|_| is_gone(entry)) {
                // Something else may have moved to where it was.
                Some(address) if later.binary_search_by(|it| it.address().cmp(address)).is_ok() => {
                    others.push(entry)
                }
                Some(address) => {
                    instances.extend(
                        earlier.binary_search_by(|it| it.address().cmp(address)).map(|at| &earlier[at]),
                    );
                    others.extend(of_node.insert(address.to_string(), entry));
                }
                None if matches!(entry.kind(), Kind::Instance | Kind::Provider) => {
                    others.extend(of_node.insert(entry.address().to_owned(), entry));
                }
                None => others.push(entry),
            }
        }
        instances.sort_by(|one, other| one.address().cmp(other.address()));
        instances.dedup_by(|one, other| one.address() == other.address());
        let mut graph = Graph::of(diff.after(), instances, |_| true);
        let [before, after] = compared.said();
        graph.diagnostics = after.diagnostics;
        for (node, shown) in graph.nodes.iter().zip(page.add(&graph, title.as_deref())) {
            if let Some(entry) = of_node.remove(&node.address) {
                shown.show_change(entry.status().to_string(), Style::BLOCK.entry(entry));
            }
        }
        others.extend(of_node.into_values());
        others.sort_by_key(|entry| entry.address());
        let place = title.map(|title| format!("In {}:\n", Plain(&title))).unwrap_or_default();
        let in_place = |text: String| format!("{place}{text}");
        page.other_changes.extend(others.iter().map(|it| in_place(Style::BLOCK.entry(it))));
        page.warnings.extend(
            diff.warnings().iter().map(|it| in_place(text_of(|out| Style::BLOCK.write_warning(out, it)))),
        );
        before.diagnostics.iter().for_each(|it| page.add_diagnostic(it, before.place.as_deref()));
    }
}

impl Printer for DiffPage {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        if compared.is_listed() || !compared.pair.stack().was_found {
            self.add(compared);
        }
        text::report(compared, output)
    }

    fn end(&mut self, total: &Total, diagnostics: &[Diagnostic], output: &mut Output) -> io::Result<()> {
        diagnostics.iter().for_each(|it| self.0.add_diagnostic(it, None));
        self.0.verdict = Some(total.text());
        self.0.write(&mut output.results)
    }
}
