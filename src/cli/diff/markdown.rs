//! A diff as a comment on a pull request.
//!
//! Users' text stands only in a fenced block, which no line of it can close, or escaped in a `code` element. There
//! it is no markup, link or mention.

use std::io::{self, Write};

use nigari::Diagnostic;

use super::batch::Compared;
use super::entry::Style;
use super::report::Total;
use super::{Printer, text};
use crate::cli::output::{Output, text_of};
use crate::cli::text::{Plain, counted, write_diagnostic};

/// In bytes, which are never fewer than characters. GitHub takes 65,536, and a workflow may add a line.
const LONGEST_COMMENT: usize = 65_000;
/// In characters.
const LONGEST_LINE: usize = 500;
/// By which a workflow finds its earlier comment.
const MARKER: &str = "<!-- nigari diff -->";

#[derive(Default)]
pub struct Markdown {
    folds: Vec<Fold>,
}

/// One stack. Nothing in it needs to be escaped again.
struct Fold {
    summary: String,
    is_open: bool,
    /// Each is an error, a warning or an entry, whose first line names it. The most important come first.
    items: Vec<Vec<String>>,
    caveat: Option<String>,
}

/// How much is shown: of all the stacks, of the items of each, and of the lines of each item after its first.
type Limits = [usize; 3];

impl Printer for Markdown {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        let (counts, mut said) = (compared.counts(), Vec::new());
        for (side, note) in compared.said().into_iter().zip(["Before the change: ", ""]) {
            said.extend(side.diagnostics.into_iter().map(|it| (it.is_error(), diagnostic_item(note, it))));
        }
        if compared.is_listed() || !said.is_empty() {
            let (errors, others): (Vec<_>, Vec<_>) = said.into_iter().partition(|(is_error, _)| *is_error);
            let mut items = Vec::from_iter(errors.into_iter().map(|(_, item)| item));
            items.extend(
                compared
                    .diff
                    .warnings()
                    .iter()
                    .map(|it| item(&text_of(|out| Style::BLOCK.write_warning(out, it)))),
            );
            items.extend(Style::BLOCK.entries(compared.entries()).map(|(text, _)| item(&text)));
            items.extend(others.into_iter().map(|(_, item)| item));
            let summary = format!("{}: {}", code(&compared.title()), counts.text());
            let is_open = counts.errors > 0 || !compared.diff.warnings().is_empty();
            self.folds.push(Fold { summary, is_open, items, caveat: compared.caveat() });
        }
        text::report(compared, output)
    }

    fn end(&mut self, total: &Total, diagnostics: &[Diagnostic], output: &mut Output) -> io::Result<()> {
        if let [only] = &mut self.folds[..] {
            only.is_open = true;
        }
        if !diagnostics.is_empty() {
            let items = diagnostics.iter().map(|it| diagnostic_item("", it)).collect();
            self.folds
                .insert(0, Fold { summary: "The repository".into(), is_open: true, items, caveat: None });
        }
        output.results.write_all(self.fitted(&total.text()).as_bytes())
    }
}

impl Markdown {
    /// Details are cut before any item is, and items before any stack.
    fn fitted(&self, verdict: &str) -> String {
        let mut limits = [usize::MAX; 3];
        if let Some(whole) = self.within(limits, verdict, false) {
            return whole;
        }
        for which in [2, 1, 0] {
            let with = |limit| {
                let mut tried = limits;
                tried[which] = limit;
                self.within(tried, verdict, true)
            };
            if let Some(mut best) = with(0) {
                let mut limit = 0;
                for step in (0..LONGEST_COMMENT.ilog2() + 1).rev().map(|power| 1 << power) {
                    if let Some(more) = with(limit + step) {
                        (best, limit) = (more, limit + step);
                    }
                }
                return best;
            }
            limits[which] = 0;
        }
        format!("{MARKER}\n{verdict}\n")
    }

    /// `None` as soon as it is too long.
    fn within(&self, [stacks, items, lines]: Limits, verdict: &str, is_cut: bool) -> Option<String> {
        let mut all = String::new();
        let mut add = |line: &str| {
            all.extend([line, "\n"]);
            (all.len() <= LONGEST_COMMENT).then_some(())
        };
        add(&format!("{MARKER}\n**nigari diff:** {verdict}\n"))?;
        if is_cut {
            add("This is cut to fit a comment, at each `# …`. Run `nigari diff` for all of it.\n")?;
        }
        let left_out = |count: usize, shown, noun| {
            count.checked_sub(shown).filter(|more| *more > 0).map(|more| counted(more, noun))
        };
        for fold in self.folds.iter().take(stacks) {
            let open = if fold.is_open { " open" } else { "" };
            add(&format!("<details{open}><summary>{}</summary>\n\n```diff", fold.summary))?;
            for item in fold.items.iter().take(items) {
                let note = left_out(item.len().saturating_sub(1), lines, "more line")
                    .map(|it| format!("  # … {it}"));
                let shown = &item[..item.len().min(lines.saturating_add(1))];
                add(&(shown.join("\n") + &note.unwrap_or_default()))?;
            }
            left_out(fold.items.len(), items, "more item")
                .map_or(Some(()), |it| add(&format!("# … {it}")))?;
            add(&format!("```\n{}\n</details>\n", fold.caveat.as_deref().unwrap_or_default()))?;
        }
        left_out(self.folds.len(), stacks, "more stack")
            .map_or(Some(()), |it| add(&format!("`# … {it}`")))?;
        Some(all)
    }
}

fn diagnostic_item(note: &str, diagnostic: &Diagnostic) -> Vec<String> {
    item(&(note.to_owned() + &text_of(|out| write_diagnostic(out, diagnostic, Style::BLOCK.palette))))
}

fn item(text: &str) -> Vec<String> {
    // A fence that is indented by four closes nothing.
    let line = |line: &str| {
        format!("{}{}", if line.trim_start().starts_with('`') { "    " } else { "" }, shortened(line))
    };
    text.lines().map(line).collect()
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => {
            format!("{}  # … {}", &line[..end], counted(line[end..].chars().count(), "more character"))
        }
        None => line.into(),
    }
}

fn code(text: &str) -> String {
    let escaped =
        shortened(&Plain(text).to_string()).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<code>{escaped}</code>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_diff_fits_and_accounts_for_what_it_leaves_out() {
        let mut kinds_cut = [false; 3];
        for (stacks, items, lines) in
            [(1, 1, 1), (1, 1, 9000), (3, 40, 60), (1, 9000, 1), (40, 200, 2), (2000, 2, 0)]
        {
            let item = [vec!["+ item".to_owned()], vec!["+   line ééé".to_owned(); lines]].concat();
            let fold = |_| Fold {
                summary: code("stack"),
                is_open: false,
                items: vec![item.clone(); items],
                caveat: None,
            };
            let comment = Markdown { folds: (0..stacks).map(fold).collect() }.fitted("verdict");
            let left_out = |noun: &str| -> usize {
                let notes = comment.split("# … ").filter_map(|rest| rest.split_once(" more "));
                notes
                    .filter(|(_, rest)| rest.starts_with(noun))
                    .map(|(count, _)| count.parse::<usize>().unwrap())
                    .sum()
            };
            let [shown_stacks, shown_items, shown_lines] =
                ["<details", "+ item", "+   line"].map(|it| comment.matches(it).count());
            let cut = ["stack", "item", "line"].map(left_out);
            assert_eq!(shown_stacks + cut[0], stacks);
            assert_eq!(shown_items + cut[1], shown_stacks * items);
            assert_eq!(shown_lines + cut[2], shown_items * lines);
            assert!(comment.len() <= LONGEST_COMMENT && (cut[1] == 0 || shown_lines == 0));
            assert_eq!(comment.contains("cut to fit"), cut != [0; 3]);
            kinds_cut = [0, 1, 2].map(|at| kinds_cut[at] || cut[at] > 0);
        }
        assert_eq!(kinds_cut, [true; 3]);
    }
}
