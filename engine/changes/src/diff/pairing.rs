//! Which item of the earlier side is which of the later, and what becomes of those that have no match.

use nigari_model::{BoundCall, InstanceKey, ModuleTree, ResourceAddress, ResourceMode};
use nigari_values::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use super::interner::{Identities, Identity, Interner, whole_call};
use super::{Change, Item, Side, Status, Subject, When, paths};
use crate::declared::{Declaration, block_of, call_named, declaration, removal};
use crate::resolve_moves;

/// An address, after moves, with what each side has there. At least one has something.
pub(super) struct Row<'a> {
    pub subject: Subject,
    pub before: Option<&'a Item>,
    pub after: Option<&'a Item>,
    /// `None` while nothing but its address is known to differ.
    pub status: Option<Status>,
    pub changes: Vec<Change>,
    pub cause: Option<Cause>,
}

/// Why a row is affected, by the positions of rows.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub direct: usize,
    pub first: usize,
    pub length: usize,
}

impl<'a> Row<'a> {
    pub fn item(&self) -> &'a Item {
        self.after.or(self.before).expect("a row is made from an item")
    }

    pub fn address(&self) -> Option<&ResourceAddress> {
        if let Subject::Instance(address) = &self.subject { Some(address) } else { None }
    }

    pub fn mode(&self) -> Option<ResourceMode> {
        self.address().map(ResourceAddress::mode)
    }

    /// The side that has it, if only one does.
    pub fn only(&self) -> Option<When> {
        match (self.before, self.after) {
            (Some(_), None) => Some(When::Before),
            (None, Some(_)) => Some(When::After),
            _ => None,
        }
    }

    /// It holds no object, so it is told by what it reads or sets, not by its address.
    fn is_nameless(&self) -> bool {
        self.mode().is_some_and(|mode| mode != ResourceMode::Managed)
            || matches!(self.subject, Subject::Provider(_))
    }
}

/// Sorted by subject.
pub(super) fn rows<'a>(before: &Side<'a>, after: &Side<'a>) -> Vec<Row<'a>> {
    let addresses: Vec<_> = before.items.iter().map(|item| movable(&item.subject)).collect();
    let moves = after.root.map(|root| resolve_moves(root, addresses.iter().flatten()).moved);
    let moves: FxHashMap<_, _> = moves.into_iter().flatten().collect();
    let mut pairs = FxHashMap::<Subject, [Option<&Item>; 2]>::default();
    let (moved, stayed): (Vec<_>, Vec<_>) = before
        .items
        .iter()
        .zip(&addresses)
        .map(|(item, address)| (*item, address.as_ref().and_then(|address| moves.get(address))))
        .partition(|(_, target)| target.is_some());
    for (item, target) in stayed.into_iter().chain(moved) {
        let subject = match (&item.subject, target) {
            (Subject::Call(_), Some(target)) => Subject::Call(target.module().clone()),
            (_, Some(target)) => Subject::Instance(target.clone()),
            (own, None) => own.clone(),
        };
        let is_taken = pairs.contains_key(&subject);
        pairs.entry(if is_taken { item.subject.clone() } else { subject }).or_default()[0] = Some(item);
    }
    for item in &after.items {
        pairs.entry(item.subject.clone()).or_default()[1] = Some(item);
    }
    let row = |(subject, [before, after]): (Subject, [Option<&'a Item>; 2])| Row {
        subject,
        before,
        after,
        status: None,
        changes: Vec::new(),
        cause: None,
    };
    let mut rows: Vec<_> = pairs.into_iter().map(row).collect();
    rows.sort_unstable_by(|a, b| a.subject.cmp(&b.subject));
    rows
}

/// A call moves as a resource in its module would.
fn movable(subject: &Subject) -> Option<ResourceAddress> {
    match subject {
        Subject::Instance(address) => Some(address.clone()),
        Subject::Call(module) => Some(ResourceAddress::new(module.clone(), ResourceMode::Managed, "", "")),
        _ => None,
    }
}

pub(super) fn identities<'a>(rows: &[Row<'a>]) -> Identities<'a> {
    let mut identities = Identities::default();
    for row in rows {
        match (row.only(), row.before) {
            (Some(when), _) if row.is_nameless() => {
                identities[when as usize].insert(row.item().subject.clone(), Identity::Reads(row.item()));
            }
            (_, Some(item)) if item.subject != row.subject => {
                identities[0].insert(whole_call(&item.subject), Identity::Moved(whole_call(&row.subject)));
            }
            _ => {}
        }
    }
    identities
}

pub(super) fn judge_unpaired(rows: &mut [Row<'_>], interner: &mut Interner<'_>) {
    let mut nameless = FxHashSet::default();
    for (row, when) in rows.iter().filter(|row| row.is_nameless()).filter_map(|row| Some((row, row.only()?)))
    {
        nameless.insert((interner.item(row.item(), when), when));
    }
    let overlaps = overlaps(rows);
    for (at, row) in rows.iter_mut().enumerate() {
        let Some(when) = row.only() else { continue };
        let (item, other) = (row.item(), if when == When::Before { When::After } else { When::Before });
        if row.is_nameless() {
            let id = interner.item(item, when);
            if nameless.contains(&(id, other)) && !interner.is_volatile(id) || is_bare_provider(item) {
                continue;
            }
        }
        if item.body.is_none() && matches!(row.subject, Subject::Call(_)) {
            continue;
        }
        let root = interner.side(other).root;
        let address = movable(&row.subject);
        let is_unread = root.zip(address.as_ref()).is_some_and(|(root, address)| {
            // A call's own module is what may be missing.
            let is_call = matches!(row.subject, Subject::Call(_));
            may_hide(root, address, is_call)
        });
        if let Some(counterpart) = overlaps.get(&at) {
            (row.status, row.changes) =
                (Some(Status::Changed), vec![paths::of_keys(item, counterpart, when)]);
            continue;
        }
        if is_unread {
            // What holds no object is no loss, and the call is listed.
            if !row.is_nameless() {
                (row.status, row.changes) = (Some(Status::Changed), vec![paths::of_unread(item, when)]);
            }
            continue;
        }
        let is_kept = |address: &ResourceAddress| match root
            .map(|it| (removal(it, address), declaration(it, address)))
        {
            Some((Some(removal), _)) => !removal.destroy,
            Some((_, Declaration::At(tree, index))) => {
                tree.module.outline().resources[index as usize].policy.forgets
            }
            _ => item.facts.as_ref().is_some_and(|facts| !facts.destroy),
        };
        row.status = Some(match when {
            When::After => Status::Added,
            _ if !row.is_nameless() && address.as_ref().is_some_and(is_kept) => Status::Forgotten,
            When::Before => Status::Removed,
        });
        let import = row.address().and_then(|address| interner.side(When::After).imports.get(address));
        let import = import.filter(|_| when == When::After).map(|id| [None, Some(Value::clone(id))]);
        row.changes.extend(import.map(|values| Change::of_setting("(import)", values)));
        row.changes.extend(paths::of_whole(item, when));
    }
}

/// One that sets nothing comes and goes with the resources that use it.
fn is_bare_provider(item: &Item) -> bool {
    let is_unset = |it: &Value| it.is_null() || it.elements().is_some_and(<[Value]>::is_empty);
    matches!(item.subject, Subject::Provider(_))
        && item.body.as_ref().and_then(Value::elements).is_some_and(|all| all.iter().all(is_unset))
}

/// Whether an address leads into a module that is missing, or into text that was skipped.
fn may_hide(root: &ModuleTree, address: &ResourceAddress, is_call: bool) -> bool {
    let (mut tree, mut steps) = (root, address.module().steps());
    while let Some((name, _)) = steps.next() {
        let outline = tree.module.outline();
        match call_named(tree, name).map(|at| &tree.calls[at as usize]) {
            Some(BoundCall::Loaded { child, .. }) => tree = child,
            Some(BoundCall::Missing { .. }) => return !is_call || steps.len() > 0,
            None => return outline.may_have_skipped(name),
        }
    }
    // A call that is loaded now has instances, which cannot be matched with what it had.
    is_call || tree.module.outline().may_have_skipped(address.name())
}

/// For each row that may be an instance which the other side has under other keys, an item that may be it.
/// That takes a placeholder on one side, where the other knows more of the keys.
fn overlaps<'a>(rows: &[Row<'a>]) -> FxHashMap<usize, &'a Item> {
    type Members = Vec<(usize, Vec<InstanceKey>)>;
    let mut blocks = FxHashMap::<ResourceAddress, [FxHashMap<Vec<bool>, Members>; 2]>::default();
    for (at, row) in rows.iter().enumerate() {
        let Some((when, address)) = row.only().and_then(|when| Some((when, movable(&row.subject)?))) else {
            continue;
        };
        let keys: Vec<_> =
            address.module().steps().map(|step| step.1).chain([address.key()]).cloned().collect();
        let unknowns = keys.iter().map(|key| *key == InstanceKey::Unknown).collect();
        blocks.entry(block_of(&address)).or_default()[when as usize]
            .entry(unknowns)
            .or_default()
            .push((at, keys));
    }
    let mut found = FxHashMap::default();
    for [earlier, later] in blocks.values() {
        for (one, other) in earlier.iter().flat_map(|one| later.iter().map(move |other| (one, other))) {
            let known = |keys: &[InstanceKey]| -> Vec<InstanceKey> {
                (0..keys.len()).filter(|at| !one.0[*at] && !other.0[*at]).map(|at| keys[at].clone()).collect()
            };
            for (own, others) in [(one.1, other.1), (other.1, one.1)] {
                let others: FxHashMap<_, _> = others.iter().map(|(at, keys)| (known(keys), *at)).collect();
                let matched =
                    |(at, keys): &(usize, Vec<_>)| Some((*at, rows[*others.get(&known(keys))?].item()));
                found.extend(own.iter().filter_map(matched));
            }
        }
    }
    found
}
