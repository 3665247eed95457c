//! An output of one module instance.

use nigari_model::Owner;
use nigari_values::Value;

use super::dependencies;
use crate::frame::{Frame, Origin};
use crate::pass::Pass;

pub fn value(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Option<Value> {
    let owner = Owner::Output(index);
    let mut value = frame.module().output(index, &mut pass.scope(frame, owner));
    if frame.outline().outputs[index as usize].has_depends_on && !frame.is_hypothetical() {
        value = value.marked(&dependencies::named_by(frame, owner, pass));
    }
    pass.ready()?;
    if let Origin::Root = frame.origin {
        let name = frame.outline().output_names[index as usize].to_string();
        pass.shard.log.borrow_mut().outputs.insert(name, value.clone());
    }
    Some(value)
}
