//! Finds the targets of the host's overrides that match nothing.

use std::sync::Arc;

use nigari_host::internal::DiagnosticRecord;
use nigari_host::{Diagnostic, Error, Target};
use nigari_model::{BoundCall, Code, InstanceKey, ModuleTree, Owner, Problem, Span, suggestion};
use nigari_nodes::Pass;
use nigari_nodes::navigate::{Attempt, Halt, declared, not_found};

use crate::Run;
use crate::asking::Asking;

/// Sorted by place. `None` if the evaluation has ended.
pub async fn unmatched(run: &Arc<Run>) -> Option<Vec<Diagnostic>> {
    let targets = Vec::from_iter(run.loaded().overrides.iter().flat_map(|it| it.targets()));
    if targets.is_empty() {
        return Some(Vec::new());
    }
    let attempt = move |pass: &mut Pass<'_>| {
        let mut found = Vec::new();
        for target in &targets {
            for problem in problems(target, pass) {
                let record = DiagnosticRecord::new(problem, &pass.loaded.sources);
                found.push(Diagnostic::from(DiagnosticRecord {
                    location: target.location().cloned(),
                    ..record
                }));
            }
        }
        pass.ready()?;
        found.sort_by(|a, b| (a.location(), a.detail()).cmp(&(b.location(), b.detail())));
        Ok(found)
    };
    Asking::for_owner(run.clone()).ask(attempt).await.ok()
}

pub fn problems(target: &Target, pass: &mut Pass<'_>) -> Vec<Problem> {
    let (mut blocks, mut tree) = (Vec::new(), Some(pass.loaded.root.tree.clone()));
    let found =
        find_blocks(target, &mut tree, &mut blocks, pass).and_then(|()| find_keys(target, &blocks, pass));
    match (found, tree) {
        (Err(Halt::Error(Error::NotFound(detail))), _) => {
            vec![Problem::error(Code::TargetMatchesNothing, detail)]
        }
        (Ok(()), Some(tree)) => {
            let outline = tree.module.outline();
            let is_absent = |name: &&str| {
                outline.output_names.position(name).is_none() && !outline.may_have_skipped(name)
            };
            let warning = |name| {
                let nearest = suggestion(name, outline.output_names.iter().map(|it| it.as_str()));
                Problem::warning(
                    Code::UndeclaredSuppliedOutput,
                    format!("{target} has no output {name:?}.{nearest}"),
                )
            };
            nigari_host::internal::expected_outputs(target).filter(is_absent).map(warning).collect()
        }
        _ => Vec::new(),
    }
}

/// Follows the names as far as the modules are loaded, and leaves in `tree` the one that the last step calls.
fn find_blocks(
    target: &Target,
    tree: &mut Option<Arc<ModuleTree>>,
    blocks: &mut Vec<Owner>,
    pass: &Pass<'_>,
) -> Attempt<()> {
    for (name, _) in target.steps() {
        let Some(parent) = tree.take() else { break };
        let block = match declared(&parent, name, pass)? {
            block @ (Owner::Resource(_) | Owner::Call(_)) => block,
            _ => return Err(not_found(format!("{name} is not a resource."))),
        };
        if let Owner::Call(call) = block
            && let BoundCall::Loaded { child, .. } = &parent.calls[call as usize]
        {
            *tree = Some(child.clone());
        }
        blocks.push(block);
    }
    Ok(())
}

/// A block with no instances is still there, so this goes only as far as the last key. Unknown keys may match.
fn find_keys(target: &Target, blocks: &[Owner], pass: &mut Pass<'_>) -> Attempt<()> {
    let is_given = |key: &InstanceKey| !matches!(key, InstanceKey::None | InstanceKey::Unknown);
    let steps = Vec::from_iter(target.steps().zip(blocks));
    let keyed = steps.iter().rposition(|((_, key), _)| is_given(key)).map_or(0, |last| last + 1);
    let mut frames = vec![pass.loaded.root.clone()];
    for ((name, key), block) in &steps[..keyed] {
        let (mut children, mut is_matched) = (Vec::new(), false);
        let families =
            Vec::from_iter(frames.iter().map(|frame| pass.instances(frame, **block, Span::default())));
        for family in families {
            let family = family?;
            if family.is_unknown() {
                return Ok(());
            }
            let positions = family.positions(Some(*key).filter(|key| is_given(key)));
            is_matched |= !positions.is_empty();
            children.extend(positions.filter_map(|at| Some(pass.child(&family, at)?.into_owned())));
        }
        if !is_matched {
            return Err(not_found(format!("There is no instance {name}{key}.")));
        }
        frames = children;
    }
    Ok(())
}
