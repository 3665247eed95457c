//! What differs between two evaluations, with no state and no providers.
//!
//! Each side is a list of [`Item`]s whose unknowns carry terms. `pairing` matches them by address, after moves;
//! `interner` gives values that are made alike one number; `paths` finds where a pair differs; and `spread`
//! follows each difference to those that read it. When in doubt, they differ.

mod formula;
mod interner;
mod item;
mod pairing;
mod paths;
mod spread;
mod unseen_moves;
mod versions;
mod warnings;

use nigari_model::{ResourceMode, Span};

pub use self::formula::formula;
pub use self::item::{Facts, Item, Side, Subject, source_settings};
pub use self::paths::Change;
pub use self::versions::provider_versions;
pub use self::warnings::{Warning, WarningKind};
use self::{interner::Interner, pairing::Row};

/// A longer chain keeps its beginning and its end.
const LONGEST_CHAIN: usize = 8;

/// How something differs between the two sides of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Only the later side has it.
    Added,
    /// Only the earlier side has it.
    Removed,
    /// The same, but its object is left as it is.
    Forgotten,
    /// Only its address differs.
    Moved,
    /// Its own configuration differs, or one side cannot tell what that is.
    Changed,
    /// It is the same, but reads something unknown from what differs, or is replaced along with that.
    Affected,
}

impl std::fmt::Display for Status {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Status::Added => "added",
            Status::Removed => "removed",
            Status::Forgotten => "forgotten",
            Status::Moved => "moved",
            Status::Changed => "changed",
            Status::Affected => "affected",
        })
    }
}

/// One of the two sides, as a position in a pair.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum When {
    Before,
    After,
}

#[derive(Clone)]
pub struct Entry {
    /// After moves.
    pub subject: Subject,
    pub previous: Option<Subject>,
    pub status: Status,
    pub changes: Vec<Change>,
    /// From what it reads to what was edited.
    pub chain: Vec<String>,
    pub chain_length: usize,
    pub span: Option<Span>,
    /// Whether the span is one of the later side.
    pub is_in_later: bool,
}

#[derive(Default)]
pub struct Comparison {
    /// Sorted by subject.
    pub entries: Vec<Entry>,
    pub warnings: Vec<Warning>,
}

pub fn compare(before: &Side<'_>, after: &Side<'_>) -> Comparison {
    let mut rows = pairing::rows(before, after);
    let mut interner = Interner::new(pairing::identities(&rows), [before, after]);
    pairing::judge_unpaired(&mut rows, &mut interner);
    for row in &mut rows {
        paths::judge_pair(row, &mut interner);
    }
    unseen_moves::judge(&mut rows, [before, after]);
    spread::spread(&mut rows, &mut interner);
    let warnings = warnings::of(&rows, &mut interner);
    let chains: Vec<_> = rows.iter().map(|row| chain(row, &rows)).collect();
    Comparison { entries: rows.into_iter().zip(chains).filter_map(entry).collect(), warnings }
}

fn chain(row: &Row<'_>, rows: &[Row<'_>]) -> Vec<String> {
    let Some(cause) = row.cause else { return Vec::new() };
    let near = std::iter::successors(Some(cause.direct), |at| Some(rows[*at].cause?.direct));
    let near = near.take(cause.length.min(LONGEST_CHAIN) - 1);
    near.chain([cause.first]).map(|at| rows[at].subject.to_string()).collect()
}

fn entry((row, chain): (Row<'_>, Vec<String>)) -> Option<Entry> {
    let previous = row.before.map(|it| &it.subject).filter(|it| **it != row.subject).cloned();
    // Only these stand for objects, so only they have anything to move.
    let is_stored = row.mode() == Some(ResourceMode::Managed) || row.item().is_missing_call();
    let status = row.status.or((previous.is_some() && is_stored).then_some(Status::Moved))?;
    Some(Entry {
        span: row.item().span,
        is_in_later: row.after.is_some(),
        chain_length: row.cause.map_or(0, |cause| cause.length),
        subject: row.subject,
        changes: row.changes,
        previous,
        status,
        chain,
    })
}
