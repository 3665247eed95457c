//! How the texts of a module differ between two compilations.

use nigari_hcl_parser::{Shift, Statement, Words, parse_statement};
use nigari_model::{FileId, Span, Text};
use rustc_hash::FxHashMap;

use crate::module::HclModule;

/// How far an edit goes, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Comments and spacing.
    Places,
    /// The expression of `count` or `for_each`.
    Keys,
    Meaning,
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
        let mut note = |text: &Text, found: Reach| {
            reach.entry(text.name).and_modify(|known| *known = found.max(*known)).or_insert(found);
        };
        for (id, one) in old.origin.layout.texts() {
            let found = match counterpart(id, one, new).filter(|_| old.names.gaps(id) == new.names.gaps(id)) {
                Some(other) => after.reach(before.at(one.span), after.at(other.span)),
                None => Some(Reach::Meaning),
            };
            found.inspect(|found| note(one, *found)).inspect(|_| shifted.push(id));
        }
        let added = new.origin.layout.texts().filter(|(id, text)| counterpart(*id, text, old).is_none());
        added.for_each(|(_, text)| note(text, Reach::Meaning));

        let (loose, known) = (&new.origin.loose, &old.origin.loose);
        let differs = |(one, other): (&Span, &Span)| {
            after.reach(before.at(*one), after.at(*other)) > Some(Reach::Places)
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
                if both[0] == both[1] { Reach::Places } else { Reach::Meaning }
            }
            [Some(Statement::Block(one)), Some(Statement::Block(other))] => {
                let mut both = [one, other];
                both.iter_mut().for_each(|it| erase.block(it));
                if both[0] == both[1] {
                    return Reach::Places;
                }
                for block in &mut both {
                    block.body.attributes.retain(|it| !matches!(it.name.text.as_str(), "count" | "for_each"));
                }
                if both[0] == both[1] { Reach::Keys } else { Reach::Meaning }
            }
            _ => Reach::Meaning,
        }
    }
}
