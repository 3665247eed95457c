//! The `moved` blocks of one module instance, held against the instances that are in the configuration.

use nigari_model::{InstanceKey, Owner, Span};
use nigari_runtime::Waiting;

use crate::{Frame, Pass};

pub fn check(frame: &Frame, pass: &mut Pass<'_>) {
    for clash in frame.tree.clashes.iter().filter(|_| !frame.is_hypothetical()) {
        if exists(frame, &clash.path, pass).is_ok_and(|exists| exists) {
            pass.report_mistake(clash.problem.clone());
        }
    }
}

/// An instance that only a placeholder covers is not known to exist.
fn exists(frame: &Frame, path: &[(Owner, InstanceKey)], pass: &mut Pass<'_>) -> Result<bool, Waiting> {
    let Some(((block, key), rest)) = path.split_first().filter(|((_, key), _)| *key != InstanceKey::Unknown)
    else {
        return Ok(true);
    };
    let family = pass.instances(frame, *block, Span::default())?;
    match family.position(key).filter(|_| !family.is_unknown()) {
        Some(position) => pass.child(&family, position).map_or(Ok(true), |child| exists(&child, rest, pass)),
        None => Ok(false),
    }
}
