//! How the texts of a module differ between two compilations.

use std::collections::BTreeSet;

use nigari_hcl_parser::{Block, Shift, Statement, Words, parse_statement};
use nigari_model::{FileId, Span, Text};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use crate::module::HclModule;

/// How far an edit of a statement goes.
pub(super) enum Reach {
    /// These arguments of a block, and no more. With none, it is only comments and spacing.
    Arguments(Vec<ArcStr>),
    Whole,
}

impl Reach {
    pub fn changes_meaning(&self) -> bool {
        !matches!(self, Reach::Arguments(names) if names.is_empty())
    }

    fn add(&mut self, other: Reach) {
        match (self, other) {
            (Reach::Arguments(names), Reach::Arguments(more)) => names.extend(more),
            (reach, _) => *reach = Reach::Whole,
        }
    }

    /// Of two blocks with no places.
    fn of_blocks(mut both: [Block; 2]) -> Reach {
        let [one, other] = both
            .each_ref()
            .map(|it| FxHashMap::from_iter(it.body.attributes.iter().map(|it| (&it.name.text, it))));
        let differing = one.keys().chain(other.keys()).filter(|name| one.get(*name) != other.get(*name));
        let names = Vec::from_iter(BTreeSet::from_iter(differing.map(|name| ArcStr::clone(name))));
        for block in &mut both {
            block.body.attributes.retain(|it| names.binary_search(&it.name.text).is_err());
        }
        if both[0] == both[1] { Reach::Arguments(names) } else { Reach::Whole }
    }
}

pub(super) struct Rewording {
    /// By [`Text::name`], for each declaration that has another text, or has come or gone.
    pub reach: FxHashMap<u64, Reach>,
    /// The earlier texts that are not there as they were.
    pub shifted: Vec<FileId>,
    /// Whether the blocks that belong to no declaration say something else.
    pub has_other_loose_blocks: bool,
}

impl Rewording {
    pub fn between(old: &HclModule, new: &HclModule) -> Rewording {
        let (before, after) = (Files::of(old), Files::of(new));
        let (mut reach, mut shifted) = (FxHashMap::default(), Vec::new());
        let mut note =
            |text: &Text, found| reach.entry(text.name).or_insert(Reach::Arguments(Vec::new())).add(found);
        for (id, one) in old.origin.layout.texts() {
            let found = match counterpart(id, one, new).filter(|_| old.names.gaps(id) == new.names.gaps(id)) {
                Some(other) => after.reach(before.at(one.span), after.at(other.span)),
                None => Some(Reach::Whole),
            };
            if let Some(found) = found {
                note(one, found);
                shifted.push(id);
            }
        }
        let added = new.origin.layout.texts().filter(|(id, text)| counterpart(*id, text, old).is_none());
        added.for_each(|(_, text)| note(text, Reach::Whole));

        let (loose, known) = (&new.origin.loose, &old.origin.loose);
        let differs = |(one, other): (&Span, &Span)| {
            after.reach(before.at(*one), after.at(*other)).is_some_and(|it| it.changes_meaning())
        };
        let has_other_loose_blocks = loose.len() != known.len() || known.iter().zip(loose).any(differs);
        Rewording { reach, shifted, has_other_loose_blocks }
    }
}

fn counterpart<'a>(id: FileId, text: &Text, module: &'a HclModule) -> Option<&'a Text> {
    module.origin.layout.text(id).filter(|other| (other.name, other.layer) == (text.name, text.layer))
}

/// The files of a module, by their ids.
struct Files<'a> {
    texts: FxHashMap<FileId, &'a str>,
    depth: usize,
}

impl<'a> Files<'a> {
    fn of(module: &'a HclModule) -> Files<'a> {
        let texts = module.origin.files.iter().map(|(_, file)| (file.id, file.text.as_str())).collect();
        Files { texts, depth: module.origin.options.limits.nesting_depth() }
    }

    fn at(&self, span: Span) -> &'a str {
        let file = self.texts.get(&span.file).copied().unwrap_or_default();
        file.get(span.start as usize..span.end as usize).unwrap_or(file)
    }

    /// `None` if the two are the same text. One that is skimmed has the end of its line, and one that is parsed has not.
    fn reach(&self, one: &str, other: &str) -> Option<Reach> {
        (!std::ptr::eq(one, other) && one.trim_end() != other.trim_end())
            .then(|| self.reach_of_edit(one, other))
    }

    fn reach_of_edit(&self, one: &str, other: &str) -> Reach {
        let (erase, words) = (Shift::Back(u32::MAX), &mut Words::default());
        match [one, other].map(|text| parse_statement(text, self.depth, words)) {
            [Some(Statement::Attribute(one)), Some(Statement::Attribute(other))] => {
                let mut both = [one, other];
                both.iter_mut().for_each(|it| erase.attribute(it));
                if both[0] == both[1] { Reach::Arguments(Vec::new()) } else { Reach::Whole }
            }
            [Some(Statement::Block(one)), Some(Statement::Block(other))] => {
                let mut both = [one, other];
                both.iter_mut().for_each(|it| erase.block(it));
                Reach::of_blocks(both)
            }
            _ => Reach::Whole,
        }
    }
}
