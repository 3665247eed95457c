//! Completes references: names from the module's text, and attributes and keys from real values.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use futures_util::future::try_join_all;
use lsp_types::{CompletionItem, CompletionItemKind, CompletionList, CompletionTextEdit, TextEdit};
use nigari_api::Value;
use nigari_api::language::{Declaration, Excerpt};
use nigari_text::is_secret;

use super::runs;
use super::typing::{self, Typing, Wanted};
use super::values::{briefly, cases};
use crate::file::{File, Role};
use crate::project::{Instances, Snapshot, Superseded};

/// Of the module in each stack, and of the block and its loops in each of those.
const MOST_INSTANCES: usize = 4;
const MOST_SAMPLES: usize = 16;
/// With more, those that start with what is typed are offered, and the editor is told to ask again.
const MOST_ITEMS: usize = 300;
const MOST_INDEXES: usize = 10;

const EVERYWHERE: [&str; 4] = ["path.cwd", "path.module", "path.root", "terraform.workspace"];

pub async fn at(
    cursor: usize,
    file: &Arc<File>,
    snapshot: &Snapshot,
) -> Result<Option<CompletionList>, Superseded> {
    let typing = matches!(file.role(), Role::Configuration | Role::Test)
        .then(|| typing::at(cursor, file.name(), file.text.as_str()));
    let Some(Typing { word, wanted }) = typing.flatten() else { return Ok(None) };
    let module = runs::module_at(cursor, file, snapshot);
    let mut files = module.map(|folder| snapshot.module_files(&folder)).unwrap_or_default();
    files.extend((file.role() == Role::Test).then(|| file.clone()));
    let instances = snapshot.instances(file, MOST_INSTANCES).await?;
    let declarations = Vec::from_iter(files.iter().flat_map(|file| file.document().declarations()));
    let offer =
        Offer { file, typed: file.text.slice(word.start..cursor), word, declarations, instances: &instances };
    Ok(Some(match wanted {
        Wanted::Name { start, own_names } => offer.names(&start, &own_names).await?,
        Wanted::Part { whole, step, is_quoted } => offer.parts(&whole, step, is_quoted).await?,
    }))
}

struct Offer<'a> {
    file: &'a File,
    word: Range<usize>,
    typed: &'a str,
    declarations: Vec<&'a Declaration>,
    instances: &'a Instances,
}

impl Offer<'_> {
    async fn names(&self, start: &str, own_names: &[String]) -> Result<CompletionList, Superseded> {
        let own = own_names.iter().flat_map(|name| match name.as_str() {
            "count" => vec!["count.index"],
            "each" => vec!["each.key", "each.value"],
            other => vec![other],
        });
        let is_readable = |address: &str| {
            !address.starts_with("provider.")
                && (self.file.role() == Role::Test || !address.starts_with("output."))
        };
        let declared = self.declarations.iter().filter(|it| is_readable(it.address()));
        let declared = declared.map(|it| (it.address(), it.value()));
        let all = own.chain(EVERYWHERE).map(|name| (name, None)).chain(declared);
        let mut names = BTreeMap::from_iter(
            all.filter_map(|(name, value)| Some((name.strip_prefix(start)?.to_owned(), value))),
        );
        let is_incomplete = self.narrow(&mut names);
        let items = Vec::from_iter(names.into_iter().map(|(name, value)| self.name(name, value)));
        Ok(CompletionList { is_incomplete, items: try_join_all(items).await? })
    }

    async fn name(&self, name: String, value: Option<&Excerpt>) -> Result<CompletionItem, Superseded> {
        let mut item = self.item(name, self.word.clone(), CompletionItemKind::VARIABLE);
        if let Some(value) = value {
            let (cases, is_cut) = cases(value, self.instances, 1).await?;
            item.detail = Some(briefly(cases.iter().map(|case| case.sample.value()), is_cut))
                .filter(|it| !it.is_empty());
        }
        Ok(item)
    }

    async fn parts(
        &self,
        whole: &Excerpt,
        step: Range<usize>,
        is_quoted: bool,
    ) -> Result<CompletionList, Superseded> {
        let (cases, is_cut) = cases(whole, self.instances, MOST_SAMPLES).await?;
        let written = self.file.text.slice(whole.bytes());
        let is_splat = written.contains("[*]") || written.contains(".*");
        let is_keyed = |it: &&Declaration| {
            it.address() == written && it.arguments().any(|(name, ..)| name == "for_each")
        };
        let needs_brackets = is_quoted || self.declarations.iter().any(is_keyed);
        let (mut keys, mut indexes) = (BTreeMap::<_, Vec<Value>>::new(), BTreeMap::<_, Vec<Value>>::new());
        for value in cases.iter().map(|case| case.sample.value()) {
            // After a splat, a step applies to each element.
            let holders =
                if is_splat { value.elements().take(MOST_SAMPLES).collect() } else { vec![value.clone()] };
            // The keys of a secret are secret, and so is its length.
            for holder in holders.iter().filter(|holder| !is_secret(holder)) {
                holder.entries().for_each(|(key, part)| keys.entry(key.to_owned()).or_default().push(part));
                let elements = holder.elements().take(MOST_INDEXES).enumerate();
                for (index, element) in
                    elements.filter(|_| !is_quoted && holder.kind() != nigari_api::Kind::Set)
                {
                    indexes.entry(index).or_default().push(element);
                }
            }
        }
        let is_incomplete = self.narrow(&mut keys);
        // An editor filters by all the text that an item replaces.
        let lead = self.file.text.slice(step.start..self.word.start);
        let in_brackets = |key: Value, filter: &str| CompletionItem {
            filter_text: Some(format!("{lead}{filter}")),
            ..self.item(format!("[{key}]"), step.clone(), CompletionItemKind::FIELD)
        };
        let keys = keys.into_iter().map(|(key, parts)| match needs_brackets || !is_name(&key) {
            true => (in_brackets(key.as_str().into(), &key), parts),
            false => (self.item(key, self.word.clone(), CompletionItemKind::FIELD), parts),
        });
        let indexes =
            indexes.into_iter().map(|(at, parts)| (in_brackets((at as i64).into(), &at.to_string()), parts));
        let items = keys
            .chain(indexes)
            .map(|(item, parts)| CompletionItem { detail: Some(briefly(&parts, is_cut)), ..item });
        Ok(CompletionList { is_incomplete, items: items.collect() })
    }

    /// Whether there were too many.
    fn narrow<T>(&self, offers: &mut BTreeMap<String, T>) -> bool {
        let (is_crowded, mut count) = (offers.len() > MOST_ITEMS, 0);
        offers.retain(|name, _| {
            let fits = !is_crowded || name.starts_with(self.typed);
            count += usize::from(fits);
            fits && count <= MOST_ITEMS
        });
        is_crowded
    }

    fn item(&self, text: String, replaced: Range<usize>, kind: CompletionItemKind) -> CompletionItem {
        // In JSON an expression stands inside a string.
        let written =
            if self.file.is_json() { text.replace('\\', "\\\\").replace('"', "\\\"") } else { text.clone() };
        let edit = TextEdit::new(self.file.text.range(replaced), written);
        CompletionItem {
            label: text,
            kind: Some(kind),
            text_edit: Some(CompletionTextEdit::Edit(edit)),
            ..Default::default()
        }
    }
}

fn is_name(key: &str) -> bool {
    key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && key.chars().all(|next| next.is_ascii_alphanumeric() || matches!(next, '_' | '-'))
}
