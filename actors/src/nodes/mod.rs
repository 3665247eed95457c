//! The kinds of node. Each says only what it needs and how it computes.

mod block;
mod checker;
mod dependencies;
mod host_reply;
mod hypothetical;
mod import;
mod module_call;
mod module_instance;
mod output;
mod provider;
mod provider_instance;
mod resource;
mod resource_instance;
pub mod resource_result;
pub mod schema;
mod variable;

use std::sync::Arc;

use nigari_host::SchemaRequest;
use nigari_host::internal::ProviderRecord;
use nigari_model::{InstanceKey, InstanceKeys, ModuleAddress, Owner, ProviderSource, Span};

pub use self::resource_instance::body;
pub use self::variable::given;
use crate::family::{Family, key_at};
use crate::frame::{Frame, Origin};
use crate::name::{Name, declared_at, local_name};
use crate::pass::Pass;
use crate::protocol::{Answer, Question};
use crate::questions::Query;
use crate::scope::NodeScope;
use crate::shard::Shard;

#[derive(Clone)]
pub enum Node {
    /// A variable, local, output, resource, provider configuration, module call, check or import.
    Declared(Arc<Frame>, Owner),
    ResourceInstance(Member),
    ProviderInstance(Member),
    ImpliedProvider(ProviderSource, Arc<ProviderRecord>),
    ModuleInstance(Arc<Frame>),
    Schema(Arc<(ProviderSource, SchemaRequest)>),
    /// Checks the module with this number against its resources' schemas.
    Checker(usize, ModuleAddress),
    /// A question from the host.
    Query(Arc<Query>),
}

/// One instance of the block at `index`.
#[derive(Clone)]
pub struct Member {
    pub frame: Arc<Frame>,
    pub index: u32,
    /// `None` for a resource that is not repeated, whose family the frame keeps.
    pub family: Option<Arc<Family>>,
    pub position: u32,
}

impl Member {
    fn keys(&self) -> &InstanceKeys {
        self.family.as_ref().map_or(&InstanceKeys::One, |family| &family.keys)
    }

    /// The family of a resource's instance.
    pub fn resource_family(&self) -> Option<&Arc<Family>> {
        self.family.as_ref().or_else(|| self.frame.single(self.index))
    }

    fn key(&self) -> InstanceKey {
        key_at(self.keys(), self.position as usize)
    }

    pub fn scope<'a, 'p>(&'a self, block: Owner, pass: &'a mut Pass<'p>) -> NodeScope<'a, 'p> {
        pass.scope(&self.frame, block).of_instance(self.keys(), self.position as usize)
    }
}

impl Node {
    /// One pass. It gives `None` only if the pass is pending.
    pub fn answer(&self, question: &Question, pass: &mut Pass<'_>) -> Option<Answer> {
        match self {
            Node::Declared(frame, owner) => declared(frame, *owner, question, pass),
            Node::ResourceInstance(member) => resource_instance::answer(member, pass),
            Node::ProviderInstance(member) => provider_instance::answer(member, pass),
            Node::ImpliedProvider(source, record) => provider_instance::implied(source, record, pass),
            Node::ModuleInstance(frame) => module_instance::answer(frame, question, pass),
            Node::Schema(subject) => schema::answer(&subject.0, &subject.1, pass),
            Node::Checker(module, _) => checker::answer(*module, pass),
            Node::Query(query) => query.answer(pass),
        }
    }

    /// Has the nodes that this one's answer brings checked too.
    pub fn check_below(&self, answer: &Answer, shard: &Shard) {
        match (self, answer) {
            (Node::Declared(frame, block), Answer::Family(family)) => {
                block::check_below(frame, *block, family, shard)
            }
            (Node::Declared(frame, Owner::Call(call)), _) => hypothetical::check_child(frame, *call, shard),
            (Node::ModuleInstance(frame), _) => module_instance::check_below(frame, shard),
            _ => {}
        }
    }

    /// The module instance and the declaration that it belongs to.
    pub fn declaration(&self) -> Option<(&Arc<Frame>, Owner)> {
        match self {
            Node::Declared(frame, owner) => Some((frame, *owner)),
            Node::ResourceInstance(member) => Some((&member.frame, Owner::Resource(member.index))),
            Node::ProviderInstance(member) => Some((&member.frame, Owner::Provider(member.index))),
            _ => None,
        }
    }

    pub fn name(&self) -> Name {
        let (module, local) = match (self, self.declaration()) {
            (_, Some((frame, owner))) => (frame.address.clone(), local_name(frame.outline(), owner)),
            (Node::ModuleInstance(frame), _) => (frame.address.clone(), String::new()),
            (Node::Checker(_, module), _) => (module.clone(), String::new()),
            (Node::ImpliedProvider(_, record), _) => (ModuleAddress::root(), record.address.clone()),
            (Node::Schema(subject), _) => {
                let of = subject.1.resource_type().map_or(subject.0.as_str(), |(_, type_name)| type_name);
                (ModuleAddress::root(), format!("the schema of {of}"))
            }
            _ => (ModuleAddress::root(), "a question from the host".into()),
        };
        let key = match self {
            Node::ResourceInstance(member) | Node::ProviderInstance(member) => member.key(),
            _ => InstanceKey::None,
        };
        Name { module, local, key }
    }

    pub fn span(&self) -> Option<Span> {
        match self {
            Node::ModuleInstance(frame) => match &frame.origin {
                Origin::Call { caller, call, .. } => Some(declared_at(caller.outline(), Owner::Call(*call))),
                _ => None,
            },
            _ => self.declaration().map(|(frame, owner)| declared_at(frame.outline(), owner)),
        }
    }

    /// Whether it is no part of any instance, so that a problem in it has no address.
    pub fn is_hypothetical(&self) -> bool {
        matches!(self, Node::Checker(..) | Node::Schema(_))
            || self.declaration().is_some_and(|(frame, _)| frame.is_hypothetical())
    }

    /// Whether an author would count this request as a step, rather than as our way of gathering others.
    pub fn is_step(&self, question: &Question) -> bool {
        match self {
            Node::Declared(_, Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_)) => {
                *question == Question::Instances
            }
            _ => self.declaration().is_some(),
        }
    }
}

fn declared(frame: &Arc<Frame>, owner: Owner, question: &Question, pass: &mut Pass<'_>) -> Option<Answer> {
    let module = frame.module();
    match owner {
        Owner::Variable(index) => Some(Answer::Value(variable::value(frame, index, pass)?)),
        Owner::Local(index) => Some(Answer::Value(module.local(index, &mut pass.scope(frame, owner)))),
        Owner::Output(index) => Some(Answer::Value(output::value(frame, index, pass)?)),
        Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_) if frame.is_hypothetical() => {
            hypothetical::check_block(frame, owner, pass)
        }
        Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_) => {
            block::answer(frame, owner, question, pass)
        }
        Owner::Check(index) => {
            module.check(index, &mut pass.scope(frame, owner));
            Some(Answer::Nothing)
        }
        Owner::Import(index) => import::answer(frame, index, pass),
        Owner::Removed(_) => Some(Answer::Nothing),
    }
}
