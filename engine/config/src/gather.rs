//! Finds what the files of a module declare, refuses duplicates, and pairs overrides with their originals.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::mem::take;

use nigari_hcl_parser::is_identifier;
use nigari_model::outline::ProviderName;
use nigari_model::{Problem, ResourceMode, Span, suggestion};
use nigari_values::{ArcStr, normalize};
use rustc_hash::FxHashMap;

use crate::blocks::{provider, settings::Settings};
use crate::context::Context;
use crate::files::File;
use crate::references::{Keyed, ResourceShape};
use crate::syntax::{Argument, Block, Declaration, check_name};

/// Each kind of top-level block, with its number of labels.
const KINDS: [(&str, usize); 15] = [
    ("resource", 2),
    ("variable", 1),
    ("output", 1),
    ("locals", 0),
    ("data", 2),
    ("module", 1),
    ("provider", 1),
    ("terraform", 0),
    ("ephemeral", 2),
    ("check", 1),
    ("moved", 0),
    ("removed", 0),
    ("import", 0),
    ("action", 2),
    ("language", 0),
];

#[derive(Default)]
pub(crate) struct Declarations {
    pub settings: Settings,
    pub variables: Vec<Declaration>,
    pub locals: Vec<Argument>,
    pub outputs: Vec<Declaration>,
    /// Parallel to the shapes in the context's names.
    pub resources: Vec<Declaration>,
    pub calls: Vec<Declaration>,
    pub providers: Vec<(ProviderName, Declaration)>,
    pub checks: Vec<Block>,
    pub moves: Vec<Block>,
    pub removals: Vec<Block>,
    pub imports: Vec<Block>,
    pub actions: Vec<Declaration>,
}

/// Declarations of one kind, with their positions by name.
struct Table<Key, Item = Declaration> {
    positions: FxHashMap<Key, u32>,
    items: Vec<Item>,
}

impl<Key, Item> Default for Table<Key, Item> {
    fn default() -> Self {
        Table { positions: FxHashMap::default(), items: Vec::new() }
    }
}

impl<Key: Hash + Eq, Item> Table<Key, Item> {
    /// Gives the item back if its key is taken.
    fn insert(&mut self, key: Key, item: Item) -> Option<Item> {
        let Entry::Vacant(entry) = self.positions.entry(key) else { return Some(item) };
        entry.insert(self.items.len() as u32);
        self.items.push(item);
        None
    }

    fn get_mut(&mut self, key: &Key) -> Option<&mut Item> {
        self.items.get_mut(*self.positions.get(key)? as usize)
    }
}

impl<Key: Hash + Eq> Table<Key> {
    fn add(&mut self, key: Key, block: Block, is_override: bool, context: &mut Context) {
        if !is_override {
            if let Some(repeat) = self.insert(key, Declaration::new(block)) {
                report_duplicate(&title(&repeat.base), repeat.base.header, context);
            }
        } else if let Some(original) = self.get_mut(&key) {
            original.overrides.push(block);
        } else {
            let name = block.labels.last().map(|label| label.text.clone()).unwrap_or_default();
            report_nothing_to_override(&title(&block), &name, block.header, context);
        }
    }
}

#[derive(Default)]
struct Gatherer {
    declarations: Declarations,
    variables: Table<ArcStr>,
    locals: Table<ArcStr, Argument>,
    outputs: Table<ArcStr>,
    resources: Table<(ResourceMode, ArcStr, ArcStr)>,
    /// The `check` block of each resource that is in one.
    scoped: FxHashMap<u32, u32>,
    calls: Table<ArcStr>,
    providers: Table<ProviderName>,
    checks: Table<ArcStr, Block>,
    actions: Table<(ArcStr, ArcStr)>,
    /// Each block of a kind that we do not know, with text that holds whatever it may declare.
    unknown: Vec<(ArcStr, String, Span)>,
}

pub(crate) fn gather(mut files: Vec<File<'_>>, context: &mut Context) -> Declarations {
    let mut gatherer = Gatherer::default();
    files.iter_mut().for_each(|file| unpack(file, context));
    files.sort_by_key(|file| file.is_override);
    files.into_iter().for_each(|file| gatherer.file(file, context));
    gatherer.finish(context)
}

fn label_count(kind: &str) -> Option<usize> {
    KINDS.iter().find(|(known, _)| *known == kind).map(|(_, labels)| *labels)
}

impl Gatherer {
    fn file(&mut self, file: File<'_>, context: &mut Context) {
        let (body, id) = (file.parsed.body, file.source.id);
        for attribute in body.attributes {
            let (name, span) = (attribute.name.text, id.span(attribute.name.span));
            if body.is_json {
                let text = file.source.text.get(attribute.value.span.range()).unwrap_or_default();
                self.unknown.push((name, text.into(), span));
            } else {
                let detail = format!(
                    "Only blocks can stand at the top of a file. Put `{name}` in a `locals` block, or, to set \
                     a variable, in a .tfvars file."
                );
                context.error("Argument outside a block", detail, span);
                context.skip(name);
            }
        }
        for block in body.blocks {
            let block = Block::new(block, id);
            let labels = || block.labels.iter().map(|label| &*label.text).collect::<Vec<_>>().join(" ");
            match label_count(&block.kind) {
                Some(count) if block.check_label_count(count, context) => {
                    self.block(block, file.is_override, context);
                }
                Some(_) => context.skip(labels().into()),
                None => {
                    // A misspelt `locals` block declares the names of its arguments.
                    let arguments = block.body.attributes.iter().filter(|_| block.labels.is_empty());
                    let names = arguments.fold(labels(), |names, argument| names + " " + &argument.name.text);
                    self.unknown.push((block.kind.clone(), names, block.header));
                }
            }
        }
    }

    fn block(&mut self, mut block: Block, is_override: bool, context: &mut Context) {
        let (kind, name) = (block.kind.clone(), block.label(0));
        if !is_override && kind != "provider" {
            block.check_label_names(context);
        }
        match kind.as_str() {
            "terraform" | "language" => self.declarations.settings.add(block, is_override, context),
            "locals" => self.locals(block, is_override, context),
            "variable" => self.variables.add(name, block, is_override, context),
            "output" => {
                // The name becomes a key of an object.
                block.labels[0].text = normalize(name);
                self.outputs.add(block.label(0), block, is_override, context);
            }
            "module" => self.calls.add(name, block, is_override, context),
            "resource" => self.resource(ResourceMode::Managed, block, is_override, context),
            "data" => self.resource(ResourceMode::Data, block, is_override, context),
            "ephemeral" => self.resource(ResourceMode::Ephemeral, block, is_override, context),
            "action" => self.actions.add((name, block.label(1)), block, is_override, context),
            "provider" => {
                let Some(name) = provider::take_name(&mut block, context) else {
                    return context.skip(name);
                };
                // A default configuration always exists, if only as an empty one, so it can be overridden.
                let is_implied = name.alias.is_none() && !self.providers.positions.contains_key(&name);
                self.providers.add(name, block, is_override && !is_implied, context);
            }
            _ if is_override => {
                let detail =
                    format!("An override file cannot hold a `{kind}` block. Move it to an ordinary file.");
                context.error("Block not allowed here", detail, block.header);
            }
            "check" => self.check(block, context),
            "moved" => self.declarations.moves.push(block),
            "removed" => self.declarations.removals.push(block),
            _ => self.declarations.imports.push(block),
        }
    }

    fn locals(&mut self, mut block: Block, is_override: bool, context: &mut Context) {
        for local in block.take_all(context) {
            let (name, span) = (local.text.clone(), local.name);
            if block.body.is_json && !is_identifier(&name) {
                check_name(&name, span, context);
            } else if !is_override {
                if self.locals.insert(name.clone(), local).is_some() {
                    report_duplicate(&format!("local.{name}"), span, context);
                }
            } else if let Some(original) = self.locals.get_mut(&name) {
                *original = local;
            } else {
                report_nothing_to_override(&format!("local.{name}"), &name, span, context);
            }
        }
        for nested in take(&mut block.body.blocks) {
            let (name, span) = (nested.kind.text, block.header.file.span(nested.kind.span));
            let detail = format!("`locals` holds only arguments. For an object, write `{name} = {{`.");
            context.error("Unsupported block", detail, span);
            context.skip(name);
        }
    }

    fn resource(&mut self, mode: ResourceMode, block: Block, is_override: bool, context: &mut Context) {
        self.resources.add((mode, block.label(0), block.label(1)), block, is_override, context);
    }

    fn check(&mut self, mut block: Block, context: &mut Context) {
        let (position, sources) = (self.checks.items.len() as u32, block.take_blocks("data", 2, context));
        if let Some(repeat) = self.checks.insert(block.label(0), block) {
            return report_duplicate(&title(&repeat), repeat.header, context);
        }
        for (count, mut source) in sources.into_iter().enumerate() {
            if count > 0 {
                let detail = "A `check` block takes one `data` block. Move this one to a check of its own.";
                context.error("Repeated block", detail, source.header);
            }
            let detail =
                "The `data` block of a check has exactly one instance, and no lifecycle. Remove this.";
            source.forbid("count", detail, context);
            source.forbid("for_each", detail, context);
            source.forbid_blocks("lifecycle", 0, detail, context);
            source.check_label_names(context);
            let resource = self.resources.items.len();
            self.resource(ResourceMode::Data, source, false, context);
            if self.resources.items.len() > resource {
                self.scoped.insert(resource as u32, position);
            }
        }
    }

    fn finish(mut self, context: &mut Context) -> Declarations {
        self.declarations.settings.finish(context);
        for (kind, names, span) in self.unknown {
            unknown_block(kind, &names, span, context);
        }
        let names = &mut context.names;
        let actions = self.actions.positions.into_iter();
        names.actions =
            actions.map(|(name, at)| (name, Keyed::of(&self.actions.items[at as usize]))).collect();
        let shape = |(at, declaration)| ResourceShape {
            keyed: Keyed::of(declaration),
            check: self.scoped.get(&(at as u32)).copied(),
        };
        names.shapes = self.resources.items.iter().enumerate().map(shape).collect();
        names.call_keys = self.calls.items.iter().map(Keyed::of).collect();
        names.variables = self.variables.positions;
        names.locals = self.locals.positions;
        names.resources = self.resources.positions;
        names.calls = self.calls.positions;
        let required = self.declarations.settings.required_providers.iter();
        names.providers = required.map(|it| (it.local_name.clone(), it.source.clone())).collect();

        let mut outputs = self.outputs.items;
        outputs.sort_by_cached_key(|output| output.base.label(0));
        let mut provider_names: Vec<_> = self.providers.positions.into_iter().collect();
        provider_names.sort_by_key(|(_, position)| *position);
        Declarations {
            variables: self.variables.items,
            locals: self.locals.items,
            outputs,
            resources: self.resources.items,
            calls: self.calls.items,
            providers: provider_names.into_iter().map(|(name, _)| name).zip(self.providers.items).collect(),
            checks: self.checks.items,
            actions: self.actions.items,
            ..self.declarations
        }
    }
}

/// Reports syntax errors, notes what they hide, and makes blocks of a JSON file's members.
fn unpack(file: &mut File<'_>, context: &mut Context) {
    let (body, errors) = take(&mut file.parsed.body).with_blocks(label_count);
    let mut skipped = file.parsed.skipped.clone();
    if !errors.is_empty() {
        skipped.push(body.span);
    }
    file.parsed.body = body;
    for text in skipped.iter().filter_map(|span| file.source.text.get(span.range())) {
        context.skip(text.into());
    }
    context.gaps.insert(file.source.id, file.parsed.skipped.clone());
    for error in take(&mut file.parsed.errors).into_iter().chain(errors) {
        context.report(Problem::syntax(error, file.source.id));
    }
}

/// `names` is text that holds whatever the block may declare.
fn unknown_block(kind: ArcStr, names: &str, span: Span, context: &mut Context) {
    let near = suggestion(&kind, KINDS.map(|(kind, _)| kind));
    let advice = match kind.as_str() {
        "required_providers" | "backend" | "cloud" => " It belongs inside a `terraform` block.",
        _ if !near.is_empty() => &near,
        _ if context.names.is_lenient => " What is read from it is unknown.",
        _ => {
            " Remove it. If it comes from a newer release, ask for that in `required_version`, and use --partial."
        }
    };
    context.unsupported(
        "Unsupported block",
        format!("There is no top-level block named {kind:?}.{advice}"),
        span,
    );
    if !context.names.is_lenient {
        context.skipped.push(names.into());
    }
    context.names.note_unknown_block(kind, names);
}

fn title(block: &Block) -> String {
    block.labels.iter().fold(block.kind.to_string(), |title, label| format!("{title} {:?}", label.text))
}

fn report_duplicate(title: &str, span: Span, context: &mut Context) {
    let advice = if title.starts_with("provider ") { "give it an `alias` of its own" } else { "rename it" };
    let detail = format!("This module already declares `{title}`. Remove this one, or {advice}.");
    context.error("Duplicate declaration", detail, span);
}

fn report_nothing_to_override(title: &str, name: &str, span: Span, context: &mut Context) {
    if !context.names.may_be_skipped(name) {
        let detail = format!(
            "No ordinary file of this module declares `{title}`, and an override file can only change what is \
             declared. Move it to an ordinary file."
        );
        context.error("Nothing to override", detail, span);
    }
    context.names.note_skipped(name);
}
