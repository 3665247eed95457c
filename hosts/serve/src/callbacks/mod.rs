//! The host's traits, each of whose calls is a request to the other process.

mod glue;
mod providers;

use std::path::PathBuf;
use std::sync::Arc;

pub use glue::RequestDetails;
use nigari_api::{self as api, Evaluation, HostError, ModuleSources, Request, SourceRequest};
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::methods::signature;
use crate::rpc::{CallId, Calls};
use crate::wire::{Type, Value, texts};

/// A method of the host's.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Callback {
    Resolve,
    Object,
    Finish,
    ModuleSource,
    Schema,
    Validate,
    ProviderFunction,
}

impl Callback {
    pub fn is_glue(&self) -> bool {
        matches!(self, Callback::Resolve | Callback::Object | Callback::Finish)
    }

    pub fn is_providers(&self) -> bool {
        matches!(self, Callback::Schema | Callback::Validate | Callback::ProviderFunction)
    }
}

/// A pure function of the host's. A built-in one of the same name wins, so use a namespace: `acme::slug`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    name: String,
    parameters: Vec<Type>,
    result: Type,
}

/// What an open call is about, for the questions that the host asks from inside it.
#[derive(Clone)]
pub struct Occasion {
    pub evaluation: Arc<str>,
    /// `None` where the supervisor would not see a question as this call's.
    pub asking: Option<Evaluation>,
    pub request: Option<Request>,
}

/// The parameters of one of the host's methods.
trait Call: Serialize + JsonSchema + Send {
    const METHOD: &str;
    type Reply: DeserializeOwned + JsonSchema;
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{C}")]
struct Params<C> {
    evaluation: String,
    /// To be passed with each question that the host asks while it answers.
    call: CallId,
    #[serde(flatten)]
    own: C,
}

pub fn signatures(generator: &mut SchemaGenerator) -> Json {
    fn of<C: Call>(generator: &mut SchemaGenerator) -> (&'static str, Json) {
        (C::METHOD, signature::<Params<C>, C::Reply>(generator))
    }
    let all = [
        of::<glue::Resolve>,
        of::<glue::ObjectTask>,
        of::<glue::Finish>,
        of::<FindModule>,
        of::<FunctionCall>,
        of::<providers::FindSchema>,
        of::<providers::Validate>,
        of::<providers::ProviderFunctionCall>,
    ];
    all.into_iter().map(|describe| describe(generator)).collect()
}

/// The other process, as the host of one evaluation.
#[derive(Clone)]
pub struct Host {
    calls: Arc<Calls<Occasion>>,
    evaluation: Arc<str>,
    answers: Arc<[Callback]>,
}

impl Host {
    pub fn new(calls: Arc<Calls<Occasion>>, evaluation: &str, answers: &[Callback]) -> Host {
        Host { calls, evaluation: evaluation.into(), answers: answers.into() }
    }

    pub fn add_to(&self, mut options: api::Options, functions: &[Function]) -> api::Options {
        if self.answers.iter().any(Callback::is_glue) {
            options = options.glue(self.clone());
        }
        if self.answers.iter().any(Callback::is_providers) {
            options = options.providers(self.clone());
        }
        if self.answers(Callback::ModuleSource) {
            options = options.module_sources(self.clone());
        }
        functions.iter().fold(options, |options, function| self.add_function(options, function))
    }

    fn add_function(
        &self,
        options: api::Options,
        Function { name, parameters, result }: &Function,
    ) -> api::Options {
        let (host, name, parameters) = (self.clone(), name.clone(), parameters.iter().map(|ty| ty.0.clone()));
        options.async_function(name.clone(), parameters, result.0.clone(), move |arguments, asking| {
            let call =
                FunctionCall { name: name.clone(), arguments: arguments.iter().map(Value::of).collect() };
            let host = host.clone();
            async move { Ok(host.ask_on(Some(asking), None, call).await?.into()) }
        })
    }

    fn answers(&self, callback: Callback) -> bool {
        self.answers.contains(&callback)
    }

    async fn ask<C: Call>(&self, own: C) -> Result<C::Reply, HostError> {
        self.ask_on(None, None, own).await
    }

    async fn ask_on<C: Call>(
        &self,
        asking: Option<Evaluation>,
        request: Option<Request>,
        own: C,
    ) -> Result<C::Reply, HostError> {
        let occasion = Occasion { evaluation: self.evaluation.clone(), asking, request };
        self.calls
            .call(C::METHOD, occasion, |call| Params { evaluation: self.evaluation.to_string(), call, own })
            .await
    }
}

/// The arguments are known, and have no marks. The result gets the marks that they had.
#[derive(Serialize, JsonSchema)]
struct FunctionCall {
    name: String,
    arguments: Vec<Value>,
}

impl Call for FunctionCall {
    const METHOD: &str = "function";
    type Reply = Value;
}

/// The answer is the module's directory, absolute or relative to the root module, or null for the installed copy.
#[derive(Serialize, JsonSchema)]
struct FindModule {
    source: String,
    version: Option<String>,
    /// The name of each module call on the way from the root module.
    path: Vec<String>,
    installed: bool,
}

impl Call for FindModule {
    const METHOD: &str = "module_source";
    type Reply = Option<PathBuf>;
}

impl ModuleSources for Host {
    async fn find(&self, request: SourceRequest) -> Result<Option<PathBuf>, HostError> {
        let (source, version) = (request.source().into(), request.version().map(Into::into));
        self.ask(FindModule {
            source,
            version,
            path: texts(request.call()),
            installed: request.is_installed(),
        })
        .await
    }
}
