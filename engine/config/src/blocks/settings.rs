//! `terraform` and `language` blocks. Backends, encryption and provider metadata are never acted on.

use nigari_hcl_parser::ExprKind;
use nigari_model::outline::RequiredProvider;
use nigari_model::{Code, ProviderSource, Severity, Span};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use super::provider::{check_local_name, plain_reference};
use super::releases::{self, Tool};
use crate::context::Context;
use crate::syntax::{Argument, Block};

const ARGUMENTS: [&str; 3] = ["required_version", "experiments", "language"];
const BLOCKS: [&str; 5] = ["required_providers", "backend", "cloud", "encryption", "provider_meta"];

#[derive(Default)]
pub(crate) struct Settings {
    pub required_providers: Vec<RequiredProvider>,
    /// The `backend` or `cloud` block that counts.
    pub backend: Option<Block>,
    releases: Vec<(Argument, Tool)>,
    /// The blocks, each with whether it overrides, wait here until it is known which release they are for.
    blocks: Vec<(Block, bool)>,
    positions: FxHashMap<ArcStr, usize>,
    /// The blocks that a module may have only once.
    seen: FxHashMap<String, Span>,
}

impl Settings {
    pub fn add(&mut self, mut block: Block, is_override: bool, context: &mut Context) {
        let (constraint, tool) = match block.kind.as_str() {
            // The other arguments of `compatible_with` are for other tools.
            "language" => {
                let compatible = block.take_block("compatible_with", context);
                (compatible.and_then(|mut it| it.take("opentofu", context)), Tool::OpenTofu)
            }
            _ => (block.take("required_version", context), Tool::Either),
        };
        if let Some(constraint) = constraint.filter(|argument| !argument.is_null()) {
            if is_override {
                self.releases.retain(|(earlier, _)| earlier.name.file == block.header.file);
            }
            self.releases.push((constraint, tool));
        }
        self.blocks.push((block, is_override));
    }

    /// Call it once all blocks are added, and before anything is reported as unsupported.
    pub fn finish(&mut self, context: &mut Context) {
        for (constraint, tool) in &self.releases {
            context.names_mut().is_lenient |=
                releases::check(constraint, *tool, context) && context.options.partial;
        }
        for (mut block, is_override) in std::mem::take(&mut self.blocks) {
            let (arguments, blocks) = match block.kind.as_str() {
                "language" => {
                    check_edition(&mut block, "edition", "tofu2024", context);
                    (&["edition", "experiments"][..], &["compatible_with"][..])
                }
                _ => {
                    check_edition(&mut block, "language", "TF2021", context);
                    self.take_nested(&mut block, is_override, context);
                    (&ARGUMENTS[..], &BLOCKS[..])
                }
            };
            let known = context.found.problems.len();
            block.finish(arguments, blocks, context);
            if context.names.is_lenient {
                context.found.problems[known..].iter_mut().for_each(|it| it.severity = Severity::Warning);
            }
        }
    }

    fn take_nested(&mut self, block: &mut Block, is_override: bool, context: &mut Context) {
        for (kind, labels) in BLOCKS.into_iter().zip([0, 1, 0, 0, 1]) {
            for nested in block.take_blocks(kind, labels, context) {
                let title = match kind {
                    "backend" | "cloud" => "`backend` or `cloud`".into(),
                    "provider_meta" => format!("`provider_meta {:?}`", nested.label(0)),
                    _ => format!("`{kind}`"),
                };
                if !is_override && let Some(earlier) = self.seen.insert(title.clone(), nested.header) {
                    let detail =
                        format!("A module takes one {title} block. Merge this with the other, or remove it.");
                    context.error(
                        Code::RepeatedBlock,
                        detail,
                        if kind == "cloud" { earlier } else { nested.header },
                    );
                }
                match kind {
                    "required_providers" => self.require_providers(nested, context),
                    "provider_meta" => _ = check_local_name(&nested.label(0), nested.header, context),
                    "backend" | "cloud" => self.backend = Some(nested),
                    _ => {}
                }
            }
        }
    }

    fn require_providers(&mut self, mut block: Block, context: &mut Context) {
        for entry in block.take_all(context) {
            let required = required_provider(&entry, context);
            match *self.positions.entry(entry.text).or_insert(self.required_providers.len()) {
                position if position < self.required_providers.len() => {
                    self.required_providers[position] = required
                }
                _ => self.required_providers.push(required),
            }
        }
        block.finish(&[], &[], context);
    }
}

/// Takes out `experiments`, and the argument `name`, which must be the keyword `edition`.
fn check_edition(block: &mut Block, name: &str, edition: &str, context: &mut Context) {
    if let Some(list) = block.take("experiments", context)
        && !list.elements("[]", context).is_empty()
    {
        let detail = "The language has no experiments. Remove `experiments`.";
        context.unsupported(Code::UnsupportedExperiment, detail, list.name);
    }
    if let Some(argument) = block.take(name, context).filter(|it| it.keyword() != Some(edition)) {
        let detail =
            format!("The only edition of the language is `{edition}`. Write that, or remove `{name}`.");
        context.unsupported(Code::UnsupportedLanguageEdition, detail, argument.span());
    }
}

fn required_provider(entry: &Argument, context: &mut Context) -> RequiredProvider {
    let (local_name, span) = (entry.text.clone(), entry.whole());
    check_local_name(&local_name, entry.name, context);
    let source = ProviderSource::implied(&local_name);
    let mut required = RequiredProvider { local_name, source, version: None, aliases: Vec::new(), span };
    let Some(pairs) = entry.pairs() else {
        if matches!(entry.expr.kind, ExprKind::Tuple(_)) || entry.is_null() {
            entry.refuse("an object", "{ source = \"hashicorp/aws\", version = \"~> 6.0\" }", context);
        } else {
            required.version = version_constraint(entry, context);
        }
        return required;
    };
    for (key, value) in pairs {
        let Some(name) = context.constant_string(&key) else { continue };
        let value = Argument { text: name.clone(), ..value };
        match name.as_str() {
            "version" => required.version = version_constraint(&value, context),
            "source" => match context.constant(&value).map(|text| ProviderSource::parse(text.as_str()?)) {
                Some(Some(source)) => required.source = source,
                Some(None) => {
                    value.refuse("NAMESPACE/TYPE or HOST/NAMESPACE/TYPE", "\"hashicorp/aws\"", context)
                }
                None => {}
            },
            "configuration_aliases" => {
                let example = format!("[{}.west]", required.local_name);
                for element in value.elements(&example, context) {
                    match plain_reference(element, context) {
                        Some(alias) if alias.name.local_name == required.local_name => {
                            required.aliases.push(alias.name.alias)
                        }
                        Some(alias) => {
                            let detail = format!(
                                "Each of these must begin with this provider's own name, as in `{example}`."
                            );
                            context.error(
                                Code::MalformedArgument.about("configuration_aliases"),
                                detail,
                                alias.span,
                            );
                        }
                        None => {}
                    }
                }
            }
            _ => {
                let detail = format!(
                    "A required provider has `source`, `version` and `configuration_aliases`, not {name:?}."
                );
                context.error(Code::UnsupportedArgument, detail, key.span());
            }
        }
    }
    required
}

/// A provider's version constraint. Only its form is checked, since we install nothing.
pub(crate) fn version_constraint(argument: &Argument, context: &mut Context) -> Option<ArcStr> {
    let is_condition = |text: &str| {
        let operators = ["~>", ">=", "<=", "!=", ">", "<", "=", ""];
        let version =
            operators.iter().find_map(|operator| text.trim().strip_prefix(operator)).unwrap_or_default();
        let version = version.trim_start();
        let (numbers, rest) = version.split_at(version.find(['-', '+']).unwrap_or(version.len()));
        numbers.strip_prefix('v').unwrap_or(numbers).split('.').all(|number| number.parse::<u64>().is_ok())
            && rest.chars().all(|it| it.is_ascii_alphanumeric() || "-+.~".contains(it))
    };
    let text = context.constant_string(argument)?;
    if !text.split(',').all(is_condition) {
        let detail = "Write conditions with commas between them, such as \">= 1.2, < 2.0\" or \"~> 6.0\".";
        context.error(Code::InvalidVersionConstraint, detail, argument.span());
        return None;
    }
    Some(text)
}
