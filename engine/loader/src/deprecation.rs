//! Warnings for the variables and outputs that a module's author has deprecated.

use nigari_model::outline::Variable;
use nigari_model::{Code, Problem, Span, Symbol, deprecated_output};
use nigari_values::ArcStr;

use crate::report::Report;
use crate::tree::{Node, Tree};

/// The argument of a call that silences these warnings in the module that it calls, and in those below.
pub(crate) const IGNORE_NESTED: &str = "ignore_nested_deprecations";

pub(crate) fn ignores_deprecations(tree: &Tree, node: usize) -> bool {
    let mut arguments = tree.callers(node).flat_map(|site| &tree.call(site).arguments);
    arguments.any(|argument| argument.is_true && argument.name == IGNORE_NESTED)
}

/// The warning, if one is due, for setting `variable` at `span`.
pub(crate) fn deprecated_variable(variable: &Variable, span: Span) -> Option<Problem> {
    let detail = format!("The variable {:?} is deprecated: {}", variable.name, variable.deprecated.as_ref()?);
    Some(Problem::warning(Code::DeprecatedVariable, detail).at(span))
}

/// The outputs of a module that its caller is warned of, each with its author's notice.
pub(crate) fn deprecated_outputs(tree: &Tree, node: &Node) -> Vec<(ArcStr, ArcStr)> {
    let outputs = node.outline().output_names.iter().zip(&node.outline().outputs);
    let deprecated = outputs.filter_map(|(name, output)| Some((name.clone(), output.deprecated.clone()?)));
    deprecated.filter(|_| node.caller.is_some_and(|site| !ignores_deprecations(tree, site.node))).collect()
}

/// Warns of the outputs that a reference names, even in code that is never evaluated. Other reads are found
/// as they happen.
pub(crate) fn check_outputs(tree: &Tree, report: &mut Report) {
    let has_deprecated =
        |node: &&Node| node.outline().outputs.iter().any(|output| output.deprecated.is_some());
    let mut callers: Vec<_> =
        tree.nodes.iter().filter(has_deprecated).filter_map(|node| Some(node.caller?.node)).collect();
    callers.sort_unstable();
    callers.dedup();
    callers.retain(|caller| !ignores_deprecations(tree, *caller));
    for node in callers.into_iter().map(|caller| &tree.nodes[caller]) {
        let references = node.outline().owners().flat_map(|owner| node.directory.module.references(owner));
        report.extend(references.filter(|reference| !reference.is_depends_on).filter_map(|reference| {
            let Symbol::Call(call) = reference.symbol else { return None };
            let (child, name) =
                (tree.nodes[node.child(call as usize)?].outline(), reference.output.as_ref()?);
            let notice = child.outputs[child.output_names.position(name)?].deprecated.as_ref()?;
            Some(deprecated_output(name, notice).at(reference.span))
        }));
    }
}
