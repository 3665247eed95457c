//! The lazy questions, each as the library's method of the same name.

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_api::InstanceKey;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evaluations::Named;
use super::{Answer, Server, now, once_answered};
use crate::callbacks::RequestDetails;
use crate::rpc::{CallId, Kind};
use crate::wire::{
    Diagnostic, Evaluated, Instance, Progress, ProviderInstance, Provisioner, Range, Reason, Refactoring,
    Step, Value, Waiting, When, address, all, path_texts, texts,
};

question!(Question {});

question!(AddressQuestion { address: String });

question!(ProvisionersQuestion {
    address: String,
    when: When,
    /// What `self` stands for.
    this: Value,
});

question!(ModuleQuestion {
    /// A module instance: `module.net["eu"]`. By default, the root.
    #[serde(default)]
    module: String,
});

question!(ChildrenQuestion {
    #[serde(default)]
    module: String,
    /// Only the instances of this module call.
    name: Option<String>,
    /// With `name`, only the instance with this key, or the placeholder that covers it.
    key: Option<Step>,
});

question!(ResourcesQuestion {
    #[serde(default)]
    module: String,
    /// Only the instances of this resource: `aws_vpc.main`.
    name: Option<String>,
});

question!(ProviderQuestion {
    #[serde(default)]
    module: String,
    /// `aws`, or `aws.by_region`.
    name: String,
    key: Option<Step>,
});

question!(ExpressionQuestion {
    #[serde(default)]
    module: String,
    expression: String,
});

pub fn loading_errors(server: &Arc<Server>, question: Question) -> Answer<Vec<Diagnostic>> {
    once_answered(question.asking(server)?.loading_errors(), |errors| all(&errors))
}

pub fn inputs(server: &Arc<Server>, question: Question) -> Answer<BTreeMap<String, Value>> {
    once_answered(question.asking(server)?.inputs(), by_name)
}

fn by_name(values: BTreeMap<String, nigari_api::Value>) -> BTreeMap<String, Value> {
    values.into_iter().map(|(name, value)| (name, value.into())).collect()
}

pub fn module_directories(server: &Arc<Server>, question: Question) -> Answer<BTreeMap<String, String>> {
    let found = question.asking(server)?.module_directories();
    once_answered(found, |found| found.into_iter().map(|(module, path)| (module.to_string(), path)).collect())
}

/// One way that a condition has gone.
#[derive(Serialize, JsonSchema)]
pub struct Decision {
    range: Option<Range>,
    outcome: bool,
}

pub fn decisions(server: &Arc<Server>, question: Question) -> Answer<Vec<Decision>> {
    let decision =
        |(at, outcome): (nigari_api::Location, bool)| Decision { range: Range::of(Some(at)), outcome };
    once_answered(question.asking(server)?.decisions(), move |all| all.into_iter().map(decision).collect())
}

pub fn resource(server: &Arc<Server>, question: AddressQuestion) -> Answer<Instance> {
    once_answered(question.asking(server)?.resource(&address(&question.address)?), |it| {
        Instance::new(&it, true)
    })
}

pub fn prevent_destroy(server: &Arc<Server>, question: AddressQuestion) -> Answer<Evaluated<Option<bool>>> {
    let answer = question.asking(server)?.prevent_destroy(&address(&question.address)?);
    once_answered(answer, |answer| Evaluated::new(answer, |flag| flag))
}

pub fn provisioners(
    server: &Arc<Server>,
    question: ProvisionersQuestion,
) -> Answer<Evaluated<Vec<Provisioner>>> {
    let evaluation = question.asking(server)?;
    let answer =
        evaluation.provisioners(&address(&question.address)?, question.when.into(), question.this.into());
    once_answered(answer, |answer| Evaluated::new(answer, |found| all(&found)))
}

pub fn why(server: &Arc<Server>, question: AddressQuestion) -> Answer<Vec<Reason>> {
    once_answered(question.asking(server)?.why(&question.address), |explanation| all(explanation.reasons()))
}

pub fn progress(server: &Arc<Server>, named: Named) -> Answer<Progress> {
    now(server.evaluations.get(&named.evaluation)?.evaluation.progress().into())
}

pub fn waiting(server: &Arc<Server>, named: Named) -> Answer<Vec<Waiting>> {
    once_answered(server.evaluations.get(&named.evaluation)?.evaluation.waiting(), |requests| all(&requests))
}

/// The paths that the result depends on so far, sorted.
#[derive(Serialize, JsonSchema)]
pub struct PathsRead {
    files: Vec<String>,
    directories: Vec<String>,
}

pub fn paths_read(server: &Arc<Server>, named: Named) -> Answer<PathsRead> {
    let evaluation = &server.evaluations.get(&named.evaluation)?.evaluation;
    let [files, directories] =
        [evaluation.files_read(), evaluation.directories_read()].map(|it| path_texts(&it));
    now(PathsRead { files, directories })
}

pub fn outputs(server: &Arc<Server>, question: ModuleQuestion) -> Answer<BTreeMap<String, Value>> {
    let outputs = question.asking(server)?.module(address(&question.module)?).outputs();
    once_answered(outputs, by_name)
}

pub fn children(server: &Arc<Server>, question: ChildrenQuestion) -> Answer<Vec<String>> {
    let module = question.asking(server)?.module(address(&question.module)?);
    let addresses = |found: &[nigari_api::ModuleInstance]| texts(found.iter().map(|it| it.address()));
    match (question.name, question.key) {
        (Some(name), Some(key)) => {
            once_answered(module.child(&name, key), move |it| addresses(it.as_slice()))
        }
        (Some(name), None) => once_answered(module.children_of(&name), move |it| addresses(&it)),
        (None, None) => once_answered(module.children(), move |it| addresses(&it)),
        (None, Some(_)) => Err(Kind::InvalidParams.because("`key` needs `name`.")),
    }
}

pub fn resources(server: &Arc<Server>, question: ResourcesQuestion) -> Answer<Vec<String>> {
    let module = question.asking(server)?.module(address(&question.module)?);
    once_answered(question.name.map_or_else(|| module.resources(), |name| module.resources_of(&name)), texts)
}

pub fn provider(server: &Arc<Server>, question: ProviderQuestion) -> Answer<ProviderInstance> {
    let module = question.asking(server)?.module(address(&question.module)?);
    let provider = module.provider(&question.name, question.key.map_or(InstanceKey::None, Into::into));
    once_answered(provider, |provider| ProviderInstance::new(&provider, Value::of))
}

pub fn evaluate(server: &Arc<Server>, question: ExpressionQuestion) -> Answer<Evaluated<Value>> {
    let answer = question.asking(server)?.module(address(&question.module)?).evaluate(&question.expression);
    once_answered(answer, |answer| Evaluated::new(answer, Value::from))
}

pub fn names(server: &Arc<Server>, question: ModuleQuestion) -> Answer<Vec<String>> {
    once_answered(question.asking(server)?.module(address(&question.module)?).names(), |names| names)
}

pub fn refactoring(server: &Arc<Server>, question: ModuleQuestion) -> Answer<Evaluated<Refactoring>> {
    let answer = question.asking(server)?.module(address(&question.module)?).refactoring();
    once_answered(answer, |answer| Evaluated::new(answer, Refactoring::from))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallQuestion {
    /// A call of `resolve` that has not been answered.
    call: CallId,
    /// Arguments or nested blocks whose places are wanted.
    #[serde(default)]
    paths: Vec<Vec<Step>>,
}

pub fn call_details(
    server: &Arc<Server>,
    CallQuestion { call, paths }: CallQuestion,
) -> Answer<RequestDetails> {
    let unknown = || Kind::UnknownHandle.because(format_args!("No call {call} of `resolve` is open."));
    let request = server.calls.note(call).and_then(|occasion| occasion.request).ok_or_else(unknown)?;
    now(RequestDetails::new(&request, paths))
}
