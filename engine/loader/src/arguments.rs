//! Matching a call's arguments to the variables of the module that it calls.

use std::cell::OnceCell;

use nigari_model::{Code, Problem, Span, Spellings, nearest, suggestion};
use rustc_hash::FxHashSet;

use crate::deprecation::{IGNORE_NESTED, deprecated_variable, ignores_deprecations};
use crate::directory::Directory;
use crate::report::Report;
use crate::tree::{Site, Tree};
use crate::variable_file::is_secret;

/// For each of the child's variables, the position of the argument that sets it.
pub(crate) fn bind(tree: &Tree, site: Site, child: &Directory, report: &mut Report) -> Vec<Option<u32>> {
    let (call, variables) = (tree.call(site), &child.outline().variables);
    let mut bound = vec![None; variables.len()];
    let mut undeclared = Vec::new();
    let has_secrets = !child.is_whole() || variables.iter().any(|variable| variable.sensitive);
    for (argument, position) in call.arguments.iter().zip(0..) {
        if has_secrets && is_secret(child, &argument.name) {
            // From past the start of its name, which stays.
            report.sources.hide_literals(Span { start: argument.span.start + 1, ..argument.span });
        }
        match child.variable(&argument.name) {
            Some(variable) => {
                bound[variable] = Some(position);
                report.extend(
                    argument.literal.dropped_by(&variables[variable].ty, is_secret(child, &argument.name)),
                );
                let warning = deprecated_variable(&variables[variable], argument.span);
                report.extend(warning.filter(|_| !ignores_deprecations(tree, site.node)));
            }
            // OpenTofu lets a variable have this name.
            None if argument.name == IGNORE_NESTED => {}
            None if child.may_hide(&argument.name) => {}
            None => undeclared.push(argument),
        }
    }
    let numbers = || child.outline().written.variables.iter().map(|number| *number as usize);
    let unset = || numbers().filter(|number| bound[*number].is_none()).map(|number| &variables[number]);
    let (spellings, mut misspelt) = (OnceCell::new(), FxHashSet::default());
    for argument in undeclared {
        let spellings =
            spellings.get_or_init(|| Spellings::new(unset().map(|variable| variable.name.clone())));
        let meant = nearest(&argument.name, spellings.near(&argument.name));
        let hint = suggestion(&argument.name, meant);
        let advice =
            if hint.is_empty() { " Remove the argument, or declare the variable there." } else { &hint };
        let detail = format!("The module in {} has no variable {:?}.{advice}", child.path, argument.name);
        report.add(Problem::error(Code::UndeclaredModuleArgument, detail).at(argument.span));
        misspelt.extend(meant);
    }
    // A misspelt argument is one mistake, not a missing one as well.
    let caller = &tree.nodes[site.node].directory;
    let is_excused = |name: &str| {
        misspelt.contains(name) || child.may_hide(name) || caller.outline().may_have_skipped(name)
    };
    let required = unset().filter(|variable| !variable.has_default && !is_excused(&variable.name));
    let missing: Vec<_> = required.map(|variable| format!("{:?}", variable.name)).collect();
    if !missing.is_empty() {
        let detail = format!(
            "The module in {} has no default for {}, so this call must set {}.",
            child.path,
            missing.join(", "),
            if missing.len() == 1 { "it" } else { "them" }
        );
        report.add(Problem::error(Code::MissingModuleArgument, detail).at(call.missing_place));
    }
    bound
}
