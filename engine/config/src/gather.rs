//! Finds what the files of a module declare, refuses duplicates, and pairs overrides with their originals.

use std::hash::Hash;
use std::mem::take;

use nigari_hcl_parser::is_identifier;
use nigari_model::outline::{FileOrder, ProviderName};
use nigari_model::{Code, Numbering, Problem, ResourceMode, Span, suggestion};
use nigari_values::{ArcStr, normalize};
use rustc_hash::FxHashMap;

use crate::Crew;
use crate::blocks::{provider, settings::Settings};
use crate::context::Context;
use crate::files::{File, Heading};
use crate::references::ResourceShape;
use crate::syntax::{Argument, Block, Declaration, check_name};
use crate::table::{Ranked, Table};
use crate::written::{Anchor, Unparsed, Written};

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

/// Those that have names are sorted by them, and the others are in file order.
#[derive(Default)]
pub(crate) struct Declarations<'a> {
    pub settings: Settings,
    pub variables: Vec<Written<'a>>,
    pub locals: Vec<Written<'a, Argument>>,
    pub outputs: Vec<Written<'a>>,
    pub output_names: Vec<ArcStr>,
    pub resources: Vec<Written<'a>>,
    pub calls: Vec<Written<'a>>,
    pub providers: Vec<Written<'a>>,
    pub provider_names: Vec<ProviderName>,
    pub checks: Vec<Block>,
    pub moves: Vec<Block>,
    pub removals: Vec<Block>,
    pub imports: Vec<Block>,
    pub actions: Vec<Written<'a>>,
    pub order: FileOrder,
}

impl<Key: Hash + Ord + Send + Sync> Table<Key, Written<'_>> {
    fn add(&mut self, key: Key, block: Block, is_override: bool, context: &mut Context) {
        match (self.get_mut(&key), is_override) {
            (None, false) => _ = self.insert(key, Written::Parsed(Box::new(Declaration::new(block)))),
            (Some(_), false) => report_duplicate(&title(&block), block.header, context),
            (Some(Written::Parsed(original)), true) => original.overrides.push(block),
            (Some(Written::Unparsed(_)), true) => context.needs_whole_files = true,
            (None, true) => {
                let name = block.labels.last().map(|label| label.text.clone()).unwrap_or_default();
                report_nothing_to_override(&title(&block), &name, block.header, context);
            }
        }
    }
}

#[derive(Default)]
struct Gatherer<'a> {
    declarations: Declarations<'a>,
    variables: Table<ArcStr, Written<'a>>,
    locals: Table<ArcStr, Written<'a, Argument>>,
    outputs: Table<ArcStr, Written<'a>>,
    resources: Table<(ResourceMode, ArcStr, ArcStr), Written<'a>>,
    /// The `check` block of each resource that is in one, both by their positions in file order.
    scoped: FxHashMap<u32, u32>,
    calls: Table<ArcStr, Written<'a>>,
    providers: Table<ProviderName, Written<'a>>,
    checks: Table<ArcStr, Block>,
    actions: Table<(ArcStr, ArcStr), Written<'a>>,
    /// Each block of a kind that we do not know, with text that holds whatever it may declare.
    unknown: Vec<(ArcStr, String, Span)>,
}

/// Fills the context's names, and anchors each declaration in `numbering`.
pub(crate) fn gather<'a>(
    mut files: Vec<File<'a>>,
    numbering: &mut Numbering,
    context: &mut Context,
    crew: Crew<'_>,
) -> Declarations<'a> {
    let mut gatherer = Gatherer::default();
    files.iter_mut().for_each(|file| unpack(file, context));
    files.sort_by_key(|file| file.is_override);
    let count = |is_wanted: fn(&Heading) -> bool| {
        files.iter().flat_map(|file| &file.headings).filter(|(heading, _)| is_wanted(heading)).count()
    };
    gatherer.variables.reserve(count(|heading| matches!(heading, Heading::Variable(_))));
    gatherer.locals.reserve(count(|heading| matches!(heading, Heading::Local(_))));
    gatherer.resources.reserve(count(|heading| matches!(heading, Heading::Resource(_))));
    files.into_iter().for_each(|file| gatherer.file(file, context));
    gatherer.finish(numbering, context, crew)
}

pub(crate) fn label_count(kind: &str) -> Option<usize> {
    KINDS.iter().find(|(known, _)| *known == kind).map(|(_, labels)| *labels)
}

impl<'a> Gatherer<'a> {
    fn file(&mut self, file: File<'a>, context: &mut Context) {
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
                context.error(Code::ArgumentOutsideBlock, detail, span);
                hide(name, context);
            }
        }
        let mut headings = file.headings.into_iter().peekable();
        for block in body.blocks {
            while let Some(earlier) = headings.next_if(|(_, text)| text.start.start < block.header.start) {
                self.heading(earlier, context);
            }
            let block = Block::new(block, id);
            let labels = || block.labels.iter().map(|label| &*label.text).collect::<Vec<_>>().join(" ");
            match label_count(&block.kind) {
                Some(count) if block.check_label_count(count, context) => {
                    self.block(block, file.is_override, context);
                }
                Some(_) => hide(labels().into(), context),
                None => {
                    // A misspelt `locals` block declares the names of its arguments.
                    let arguments = block.body.attributes.iter().filter(|_| block.labels.is_empty());
                    let names = arguments.fold(labels(), |names, argument| names + " " + &argument.name.text);
                    self.unknown.push((block.kind.clone(), names, block.header));
                }
            }
        }
        headings.for_each(|heading| self.heading(heading, context));
    }

    fn heading(&mut self, (heading, text): (Heading, Unparsed<'a>), context: &mut Context) {
        context.needs_whole_files |= match heading {
            Heading::Variable(name) => self.variables.insert(name, Written::Unparsed(text)).is_some(),
            Heading::Local(name) => self.locals.insert(name, Written::Unparsed(text)).is_some(),
            Heading::Output(name) => self.outputs.insert(name, Written::Unparsed(text)).is_some(),
            Heading::Call(name) => self.calls.insert(name, Written::Unparsed(text)).is_some(),
            Heading::Resource(name) => self.resources.insert(name, Written::Unparsed(text)).is_some(),
        };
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
                    return hide(name, context);
                };
                // A default configuration always exists, if only as an empty one, so it can be overridden.
                let is_implied = name.alias.is_none() && self.providers.get_mut(&name).is_none();
                self.providers.add(name, block, is_override && !is_implied, context);
            }
            _ if is_override => {
                let detail =
                    format!("An override file cannot hold a `{kind}` block. Move it to an ordinary file.");
                context.error(Code::BlockNotAllowed, detail, block.header);
            }
            "check" => self.check(block, context),
            "moved" => self.declarations.moves.push(block),
            "removed" => self.declarations.removals.push(block),
            _ => self.declarations.imports.push(block),
        }
    }

    fn locals(&mut self, mut block: Block, is_override: bool, context: &mut Context) {
        for local in block.take_all(context) {
            let (name, span, local) = (local.text.clone(), local.name, Written::Parsed(Box::new(local)));
            if block.body.is_json && !is_identifier(&name) {
                check_name(&name, span, context);
            } else if !is_override {
                if self.locals.insert(name.clone(), local).is_some() {
                    report_duplicate(&format!("local.{name}"), span, context);
                }
            } else if let Some(original) = self.locals.get_mut(&name) {
                // A mistake in the text that is replaced must still be found.
                context.needs_whole_files |= matches!(original, Written::Unparsed(_));
                *original = local;
            } else {
                report_nothing_to_override(&format!("local.{name}"), &name, span, context);
            }
        }
        for nested in take(&mut block.body.blocks) {
            let (name, span) = (nested.kind.text, block.header.file.span(nested.kind.span));
            let detail = format!("`locals` holds only arguments. For an object, write `{name} = {{`.");
            context.error(Code::UnsupportedBlock, detail, span);
            hide(name, context);
        }
    }

    fn resource(&mut self, mode: ResourceMode, block: Block, is_override: bool, context: &mut Context) {
        self.resources.add((mode, block.label(0), block.label(1)), block, is_override, context);
    }

    fn check(&mut self, mut block: Block, context: &mut Context) {
        let (position, sources) = (self.checks.len() as u32, block.take_blocks("data", 2, context));
        if let Some(repeat) = self.checks.insert(block.label(0), block) {
            return report_duplicate(&title(&repeat), repeat.header, context);
        }
        for (count, mut source) in sources.into_iter().enumerate() {
            if count > 0 {
                let detail = "A `check` block takes one `data` block. Move this one to a check of its own.";
                context.error(Code::RepeatedBlock, detail, source.header);
            }
            let detail =
                "The `data` block of a check has exactly one instance, and no lifecycle. Remove this.";
            source.forbid("count", detail, context);
            source.forbid("for_each", detail, context);
            source.forbid_blocks("lifecycle", 0, detail, context);
            source.check_label_names(context);
            let resource = self.resources.len();
            self.resource(ResourceMode::Data, source, false, context);
            if self.resources.len() > resource {
                self.scoped.insert(resource as u32, position);
            }
        }
    }

    fn finish(
        mut self,
        numbering: &mut Numbering,
        context: &mut Context,
        crew: Crew<'_>,
    ) -> Declarations<'a> {
        fn anchored<Key: Hash + Ord + Send + Sync, Item: Anchor>(
            kind: &str,
            table: Table<Key, Item>,
            (numbering, context, crew): &mut (&mut Numbering, &mut Context, Crew<'_>),
        ) -> Ranked<Key, Item> {
            let mut ranked = table.ranked(*crew);
            for (key, item) in ranked.iter_mut() {
                numbering.begin((kind, key));
                item.anchor(numbering, context);
            }
            ranked
        }
        self.declarations.settings.finish(context);
        for (kind, names, span) in self.unknown {
            unknown_block(kind, &names, span, context);
        }
        let with = &mut (&mut *numbering, &mut *context, crew);
        let variables = anchored("variable", self.variables, with);
        let locals = anchored("local", self.locals, with);
        let outputs = anchored("output", self.outputs, with);
        let resources = anchored("resource", self.resources, with);
        let calls = anchored("module", self.calls, with);
        let providers = anchored("provider", self.providers, with);
        let checks = anchored("check", self.checks, with);
        let actions = anchored("action", self.actions, with);
        let mut unnamed = self.declarations;
        for (position, block) in
            unnamed.imports.iter_mut().enumerate().chain(unnamed.removals.iter_mut().enumerate())
        {
            numbering.begin((&block.kind, position));
            block.anchor(numbering, context);
        }

        let names = context.names_mut();
        let shape = |resource: &Written<'_>| ResourceShape { keyed: resource.keyed(), check: None };
        names.shapes = resources.items.iter().map(shape).collect();
        for (resource, check) in self.scoped {
            let number = resources.written[resource as usize];
            names.shapes[number as usize].check = Some(checks.written[check as usize]);
        }
        names.call_keys = calls.items.iter().map(Written::keyed).collect();
        names.actions = actions.keys().into_iter().zip(actions.items.iter().map(Written::keyed)).collect();
        names.variables = variables.numbers;
        names.locals = locals.numbers;
        names.resources = resources.numbers;
        names.calls = calls.numbers;
        let required = unnamed.settings.required_providers.iter();
        names.providers = required.map(|it| (it.local_name.clone(), it.source.clone())).collect();

        Declarations {
            output_names: outputs.keys(),
            provider_names: providers.keys(),
            variables: variables.items,
            locals: locals.items,
            outputs: outputs.items,
            resources: resources.items,
            calls: calls.items,
            providers: providers.items,
            checks: checks.items,
            actions: actions.items,
            order: FileOrder {
                variables: variables.written,
                locals: locals.written,
                resources: resources.written,
                calls: calls.written,
                providers: providers.written,
            },
            ..unnamed
        }
    }
}

/// Notes text that an error hides, so that no name in it is also reported as missing.
fn hide(text: ArcStr, context: &mut Context) {
    context.names_mut().note_skipped(&text);
    context.skip(text);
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
        hide(text.into(), context);
    }
    context.names_mut().note_gaps(file.source.id, take(&mut file.parsed.skipped));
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
        Code::UnsupportedBlock,
        format!("There is no top-level block named {kind:?}.{advice}"),
        span,
    );
    if !context.names.is_lenient {
        context.skipped.push(names.into());
    }
    context.names_mut().note_unknown_block(kind, names);
}

fn title(block: &Block) -> String {
    block.labels.iter().fold(block.kind.to_string(), |title, label| format!("{title} {:?}", label.text))
}

fn report_duplicate(title: &str, span: Span, context: &mut Context) {
    let advice = if title.starts_with("provider ") { "give it an `alias` of its own" } else { "rename it" };
    let detail = format!("This module already declares `{title}`. Remove this one, or {advice}.");
    context.error(Code::DuplicateDeclaration, detail, span);
}

fn report_nothing_to_override(title: &str, name: &str, span: Span, context: &mut Context) {
    if !context.names.may_be_skipped(name) {
        let detail = format!(
            "No ordinary file of this module declares `{title}`, and an override file can only change what is \
             declared. Move it to an ordinary file."
        );
        context.error(Code::NothingToOverride, detail, span);
    }
    context.names_mut().note_skipped(name);
}
