//! An `import` block. It is checked, and against a state the instances that it names ask it for their ids.

use nigari_host::Error;
use nigari_model::{Code, Owner, Problem, ResourceAddress};
use nigari_runtime::Waiting;

use super::state;
use crate::navigate::{self, Attempt, Halt, resource_name};
use crate::{Answer, Frame, Pass};

pub fn answer(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let imports = frame.module().import(index, &mut pass.scope(frame, Owner::Import(index)));
    pass.ready()?;
    if pass.has_failed() || frame.is_hypothetical() {
        return Ok(Answer::Nothing);
    }
    for import in imports.iter().filter(|import| !import.to.is_placeholder()) {
        if let Err(Halt::Error(Error::NotFound(reason))) = find(&import.to, pass) {
            let detail = format!("{} is not in the configuration. {reason}", import.to);
            pass.report(Problem::error(Code::ImportTargetNotDeclared, detail).at(import.span));
        }
    }
    Ok(if pass.loaded.baseline.is_some() {
        Answer::Value(state::listed_imports(&imports, index, pass))
    } else {
        Answer::Nothing
    })
}

/// Nothing is held against an address that leads into a module that could not be loaded.
fn find(address: &ResourceAddress, pass: &mut Pass<'_>) -> Attempt<()> {
    let mut frame = pass.loaded.root.clone();
    for (call, key) in address.module().steps() {
        if navigate::instances(&frame, &format!("module.{call}"), pass)?.1.is_unknown() {
            return Ok(());
        }
        frame = navigate::child(&frame, call, key, pass)?;
    }
    let name = resource_name(address);
    navigate::position(&navigate::instances(&frame, &name, pass)?.1, &name, address.key()).map(drop)
}
