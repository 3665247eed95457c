//! What a reviewer is likely to miss.

use std::collections::{BTreeMap, BTreeSet};

use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interner::{Identity, Interner};
use super::pairing::{Row, identities};
use super::{Status, When};

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// Something is removed, and something with the same configuration is added.
    MissingMove,
    /// Instances under `count` take over the configuration of others.
    ShiftedIndexes,
    /// Something that had `prevent_destroy` is removed.
    ProtectedRemoval,
}

impl std::fmt::Display for WarningKind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            WarningKind::MissingMove => "missing_move",
            WarningKind::ShiftedIndexes => "shifted_indexes",
            WarningKind::ProtectedRemoval => "protected_removal",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Warning {
    pub kind: WarningKind,
    pub addresses: Vec<String>,
    pub message: String,
    pub moved_block: Option<String>,
}

pub(super) fn of<'a>(rows: &[Row<'a>], interner: &mut Interner<'a>) -> Vec<Warning> {
    let managed = || rows.iter().filter(|row| row.mode() == Some(ResourceMode::Managed));
    let managed: Vec<Managed<'_, 'a>> = managed().filter_map(|row| Some((row.address()?, row))).collect();
    let mut warnings = protected_removals(&managed);
    warnings.extend(missing_moves(rows, &managed, interner));
    warnings.extend(shifted_indexes(&managed, interner));
    warnings
}

type Managed<'r, 'a> = (&'r ResourceAddress, &'r Row<'a>);

fn protected_removals(managed: &[Managed<'_, '_>]) -> Vec<Warning> {
    let mut blocks = BTreeMap::<ResourceAddress, Vec<String>>::new();
    for (address, row) in managed.iter().filter(|(_, row)| row.status == Some(Status::Removed)) {
        if row.item().facts.as_ref().is_some_and(|facts| facts.prevent_destroy) {
            blocks.entry(address.with_key(InstanceKey::None)).or_default().push(address.to_string());
        }
    }
    let warning = |(block, addresses): (ResourceAddress, Vec<String>)| {
        let subject = match &addresses[..] {
            [only] => format!("{only} is"),
            all => format!("{} instances of {block} are", all.len()),
        };
        let message = format!(
            "{subject} removed, and had `prevent_destroy`. That protects an object only while its block says so."
        );
        Warning { kind: WarningKind::ProtectedRemoval, addresses, message, moved_block: None }
    };
    blocks.into_iter().map(warning).collect()
}

fn missing_moves<'a>(rows: &[Row<'a>], managed: &[Managed<'_, 'a>], interner: &Interner<'a>) -> Vec<Warning> {
    let with = |status| managed.iter().filter(move |(_, row)| row.status == Some(status));
    if with(Status::Removed).next().is_none() || with(Status::Added).next().is_none() {
        return Vec::new();
    }
    // What is renamed together reads one another, so those addresses must not count.
    let unpaired = || {
        with(Status::Removed)
            .map(|it| (it, When::Before))
            .chain(with(Status::Added).map(|it| (it, When::After)))
    };
    let mut identities = identities(rows);
    for ((_, row), when) in unpaired() {
        identities[when as usize].insert(row.item().subject.clone(), Identity::Anonymous);
    }
    let mut interner = Interner::new(identities, [When::Before, When::After].map(|when| interner.side(when)));
    let mut alike = BTreeMap::<_, [Vec<&ResourceAddress>; 2]>::new();
    for ((address, row), when) in unpaired() {
        alike.entry(interner.item(row.item(), when)).or_default()[when as usize].push(address);
    }
    let pairs: Vec<_> = alike.into_values().flat_map(matched).collect();
    let warning = |(from, to): (String, String)| Warning {
        kind: WarningKind::MissingMove,
        message: format!(
            "{from} is removed, and {to} is added with the same configuration. Unless a `moved` block says that \
             they are one, the first is destroyed and the second created."
        ),
        moved_block: Some(format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")),
        addresses: vec![from, to],
    };
    widest_moves(&pairs, managed).into_iter().map(warning).collect()
}

/// Pairs those of one configuration, as far as their names and keys leave no choice.
fn matched(mut both: [Vec<&ResourceAddress>; 2]) -> Vec<[&ResourceAddress; 2]> {
    let last_key = |it: &ResourceAddress| it.module().steps().next_back().map(|step| step.1.to_string());
    let tellers: [&dyn Fn(&ResourceAddress) -> String; 5] = [
        &|it| format!("{:?} {}{}", last_key(it), it.name(), it.key()),
        &|it| format!("{} {}", it.module(), it.key()),
        &|it| format!("{}{}", it.name(), it.key()),
        &|it| it.key().to_string(),
        &|_| String::new(),
    ];
    let mut pairs = Vec::new();
    for tell in tellers {
        let mut groups = BTreeMap::<String, [Vec<_>; 2]>::new();
        for (side, addresses) in std::mem::take(&mut both).into_iter().enumerate() {
            addresses.into_iter().for_each(|it| groups.entry(tell(it)).or_default()[side].push(it));
        }
        for [from, to] in groups.into_values() {
            match (&from[..], &to[..]) {
                ([from], [to]) => pairs.push([*from, *to]),
                _ => both.iter_mut().zip([from, to]).for_each(|(all, rest)| all.extend(rest)),
            }
        }
    }
    pairs
}

/// The modules and the block that hold an address, as a `moved` block names them: the widest first, and the
/// address itself last. Each comes with the rest of the address.
fn holders(address: &ResourceAddress) -> Vec<(String, String)> {
    let (whole, mut module, mut names) = (address.to_string(), ModuleAddress::root(), Vec::new());
    for (call, key) in address.module().steps() {
        names.push(module.child(call, InstanceKey::None).to_string());
        module = module.child(call, key.clone());
        names.push(module.to_string());
    }
    names.extend([address.with_key(InstanceKey::None).to_string(), whole.clone()]);
    names.dedup();
    names
        .into_iter()
        .map(|name| (whole[name.len()..].to_owned(), name))
        .map(|(rest, name)| (name, rest))
        .collect()
}

/// One move of a module or a block in place of those of its instances, where all of it goes to one place.
fn widest_moves(pairs: &[[&ResourceAddress; 2]], managed: &[Managed<'_, '_>]) -> BTreeSet<(String, String)> {
    let mut staying = [FxHashSet::default(), FxHashSet::default()];
    for (address, row) in managed {
        for (side, status) in [Status::Removed, Status::Added].into_iter().enumerate() {
            if row.status != Some(status) {
                staying[side].extend(holders(address).into_iter().map(|(name, _)| name));
            }
        }
    }
    let choices = |[from, to]: &[&ResourceAddress; 2]| -> Vec<(String, String)> {
        let targets = holders(to);
        let with_target = |(name, rest): (String, String)| {
            let (target, _) = targets.iter().find(|(_, other)| *other == rest)?;
            let is_whole = !staying[0].contains(&name) && !staying[1].contains(target);
            // No `moved` block can name a placeholder.
            let is_known = !name.contains("[*]") && !target.contains("[*]");
            (is_known && (is_whole || rest.is_empty())).then(|| (name, target.clone()))
        };
        holders(from).into_iter().filter_map(with_target).collect()
    };
    let choices: Vec<_> = pairs.iter().map(choices).collect();
    let mut partners = FxHashMap::<(bool, &str), FxHashSet<&str>>::default();
    for (from, to) in choices.iter().flatten() {
        partners.entry((false, from)).or_default().insert(to);
        partners.entry((true, to)).or_default().insert(from);
    }
    let is_sole = |(from, to): &&(String, String)| {
        partners[&(false, from.as_str())].len() == 1 && partners[&(true, to.as_str())].len() == 1
    };
    choices.iter().filter_map(|choices| choices.iter().find(is_sole).cloned()).collect()
}

/// The block or call whose index is the last in an address, that index, and the rest of the address.
fn counted(address: &ResourceAddress) -> Option<(String, usize, String)> {
    let keys = address.module().steps().map(|step| step.1).chain([address.key()]);
    let index =
        keys.rev().find_map(|key| if let InstanceKey::Index(index) = key { Some(*index) } else { None })?;
    let suffix = format!("[{index}]");
    let (name, rest) = holders(address).into_iter().rfind(|(name, _)| name.ends_with(&suffix))?;
    Some((name[..name.len() - suffix.len()].to_owned(), index, rest))
}

fn shifted_indexes(managed: &[Managed<'_, '_>], interner: &mut Interner<'_>) -> Vec<Warning> {
    let differs =
        |row: &Row<'_>| matches!(row.status, Some(Status::Changed | Status::Added | Status::Removed));
    let rows: Vec<_> =
        managed.iter().filter(|it| differs(it.1)).filter_map(|it| Some((counted(it.0)?, it))).collect();
    let mut earlier = FxHashMap::default();
    for ((block, index, rest), (_, row)) in &rows {
        if let Some(item) = row.before {
            earlier.insert((block, rest, interner.item(item, When::Before)), (*index, row.after.is_some()));
        }
    }
    let mut shifts = BTreeMap::<&String, ([usize; 2], Vec<String>)>::new();
    for ((block, index, rest), (address, row)) in &rows {
        let found = row.after.and_then(|item| earlier.get(&(block, rest, interner.item(item, When::After))));
        if let Some((from, _)) =
            found.filter(|(from, stays)| from != index && (*stays || row.before.is_some()))
        {
            shifts.entry(block).or_insert(([*from, *index], Vec::new())).1.push(address.to_string());
        }
    }
    let warning = |(block, ([from, to], addresses)): (&String, ([usize; 2], Vec<String>))| Warning {
        kind: WarningKind::ShiftedIndexes,
        message: format!(
            "The indexes of {block} shift: [{to}] gets the configuration that [{from}] had. Objects stay at their \
             index, so each is changed or replaced. Use `for_each`, with `moved` blocks, or edit only the end."
        ),
        addresses,
        moved_block: None,
    };
    shifts.into_iter().map(warning).collect()
}
