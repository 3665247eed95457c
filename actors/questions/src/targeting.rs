//! A plan of some blocks alone, with what they need.

use std::sync::Arc;

use nigari_model::{InstanceKey, Span};
use nigari_nodes::{Frame, Pass, Question, navigate, request_leftovers};

use crate::Run;
use crate::asking::Asking;

/// `None` if the evaluation has ended.
pub async fn evaluate_targets(run: &Arc<Run>) -> Option<()> {
    let attempt = |pass: &mut Pass<'_>| {
        let loaded = pass.loaded;
        loaded.environment.targets.iter().for_each(|steps| request(&loaded.root, steps, pass));
        request_leftovers(pass);
        Ok(pass.ready()?)
    };
    Asking::for_owner(run.clone()).ask(attempt).await.ok()
}

/// A target that matches nothing asks for nothing.
fn request(frame: &Frame, steps: &[(String, InstanceKey)], pass: &mut Pass<'_>) {
    let Some(((name, key), rest)) = steps.split_first() else {
        _ = pass.ask(frame.all().at(0), Question::Done, Span::default());
        return;
    };
    let Ok((_, family)) = navigate::instances(frame, name, pass) else { return };
    let positions = match key {
        InstanceKey::None | InstanceKey::Unknown => 0..family.nodes.len(),
        key => family.position(key).map_or(0..0, |at| at..at + 1),
    };
    for position in positions {
        match family.frames().get(position) {
            Some(child) if child.is_replaced => {}
            Some(child) => request(child, rest, pass),
            None => _ = pass.ask(family.nodes.at(position), Question::Value, Span::default()),
        }
    }
}
