//! One file for each kind of node. Each says only what it needs and how it computes.

mod block;
mod checker;
mod dependencies;
mod done;
mod host_reply;
mod hypothetical;
mod import;
mod module_call;
mod module_instance;
mod moves;
mod output;
mod overriding;
mod provider;
mod provider_instance;
mod read_files;
mod reading;
mod resolution;
mod resource;
mod resource_instance;
pub mod schema;
mod state;
pub mod traced;
mod variable;

use std::sync::Arc;

use nigari_model::Owner;
use nigari_runtime::Waiting;

pub use self::done::{Done, whole_module};
pub use self::hypothetical::{check_for_any_input, frame as hypothetical_frame};
pub use self::overriding::of_output as overridden_output;
pub use self::provider_instance::implied as implied_provider;
pub use self::resource_instance::body;
pub use self::state::request_leftovers;
pub use self::variable::given;
use crate::{Answer, Frame, Node, Pass, Question};

pub fn answer(node: Node<'_>, question: &Question, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    match node {
        Node::Declared(frame, owner) => declared(frame, owner, question, pass),
        Node::ResourceInstance(member) => resource_instance::answer(member, pass),
        Node::ProviderInstance(member) => provider_instance::answer(member, pass),
        Node::ModuleInstance(frame) => module_instance::answer(frame, question, pass),
        Node::Standalone(node) => node.answer(pass),
    }
}

fn declared(
    frame: &Arc<Frame>,
    owner: Owner,
    question: &Question,
    pass: &mut Pass<'_>,
) -> Result<Answer, Waiting> {
    let module = frame.module();
    match owner {
        Owner::Variable(index) => {
            let value = variable::value(frame, index, pass)?;
            let name = frame.outline().variables[index as usize].name.as_str();
            Ok(Answer::Value(pass.environment().named(name, value)))
        }
        Owner::Local(index) => {
            let value = module.local(index, &mut pass.scope(frame, owner));
            let name = frame.outline().locals[index as usize].name.as_str();
            Ok(Answer::Value(pass.environment().named(name, value)))
        }
        Owner::Output(index) => Ok(Answer::Value(output::value(frame, index, pass))),
        Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_) if frame.is_hypothetical() => {
            hypothetical::check_block(frame, owner, pass)
        }
        Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_) => {
            block::answer(frame, owner, question, pass)
        }
        Owner::Check(index) => {
            module.check(index, &mut pass.scope(frame, owner));
            Ok(Answer::Nothing)
        }
        Owner::Import(index) => import::answer(frame, index, pass),
        Owner::Removed(_) => Ok(Answer::Nothing),
    }
}
