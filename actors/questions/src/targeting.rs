//! A plan of some blocks alone, with what they need.

use std::sync::Arc;

use nigari_model::{InstanceKey, Span};
use nigari_nodes::{Answer, Frame, Name, Pass, Question, Revision, Standalone, navigate, request_leftovers};
use nigari_runtime::Waiting;

use crate::asking::Asking;
use crate::{Run, targets};

/// `None` if the evaluation has ended.
pub async fn evaluate_targets(run: &Arc<Run>) -> Option<()> {
    let asking = Asking::for_owner(run.clone());
    if run.succession.is_none() || !run.loaded().can_inherit() {
        return asking.ask(|pass| Ok(request_all(pass)?)).await.ok();
    }
    let node = asking.ask(|pass| Ok(pass.standalone(String::new(), || Targets))).await.ok()?;
    run.check_only(node).await
}

fn request_all(pass: &mut Pass<'_>) -> Result<(), Waiting> {
    let loaded = pass.loaded;
    loaded.environment.targets.iter().for_each(|steps| request(&loaded.root, steps, pass));
    request_leftovers(pass);
    pass.ready()
}

/// In a workspace, what this reads is what the plan is gathered from.
struct Targets;

impl Standalone for Targets {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        // The blocks that are expanded to find those belong to the plan too.
        for supplied in pass.loaded.overrides.iter().flat_map(|it| it.targets()) {
            targets::problems(&supplied, pass);
        }
        request_all(pass).map(|()| Answer::Nothing)
    }

    fn is_outdated(&self, revision: &Revision) -> bool {
        revision.has_other_addresses()
    }

    fn name(&self) -> Name {
        Name { local: "the targets".into(), ..Name::default() }
    }
}

/// A target that matches nothing asks for nothing.
fn request(frame: &Frame, steps: &[(String, InstanceKey)], pass: &mut Pass<'_>) {
    let Some(((name, key), rest)) = steps.split_first() else {
        _ = pass.ask(frame.id(), Question::Done, Span::default());
        return;
    };
    let Ok((_, family)) = navigate::instances(frame, name, pass) else { return };
    let positions =
        family.positions(Some(key).filter(|key| !matches!(key, InstanceKey::None | InstanceKey::Unknown)));
    for position in positions {
        match pass.child(&family, position) {
            Some(child) if child.is_replaced => {}
            Some(child) => request(&child, rest, pass),
            None => _ = pass.ask(family.nodes.at(position), Question::Value, Span::default()),
        }
    }
}
