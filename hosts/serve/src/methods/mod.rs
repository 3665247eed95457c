//! What a host can ask. One table gives both the handlers and the schema, so the two cannot differ.

/// The parameters of a question: the evaluation, the callback that asks, and these.
macro_rules! question {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $ty:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            evaluation: String,
            /// The `call` of the callback that asks, so that a loop through it is named as a cycle.
            call: Option<crate::rpc::CallId>,
            $($(#[$field_doc])* $field: $ty),*
        }

        impl $name {
            fn asking(&self, server: &Server) -> Result<nigari_api::Evaluation, crate::rpc::Fault> {
                server.evaluations.asking(server, &self.evaluation, self.call)
            }
        }
    };
}

mod connection;
mod diffs;
mod evaluations;
mod language;
mod plans;
mod questions;
mod stacks;
mod streams;
mod workspaces;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

pub use evaluations::Evaluations;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use lsp_server::RequestId;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::rpc::{Fault, FaultData, Kind, response};
use crate::server::Server;
use crate::{PROTOCOL_VERSION, callbacks};

/// What a handler gives. The handler itself runs before the next message is read, and the future afterwards.
type Answer<T> = Result<BoxFuture<'static, Result<T, Fault>>, Fault>;

/// A result that is not yet text, since there may be no room for that.
type Unwritten = Box<dyn FnOnce(&RequestId) -> Vec<u8> + Send>;

type Handler = Box<dyn Fn(&Arc<Server>, &str) -> Answer<Unwritten> + Send + Sync>;

struct Method {
    handler: Handler,
    describe: fn(&mut SchemaGenerator) -> Json,
}

static METHODS: LazyLock<BTreeMap<&str, Method>> = LazyLock::new(|| {
    BTreeMap::from([
        ("initialize", method(connection::initialize)),
        ("status", method(connection::status)),
        ("$/cancelRequest", method(connection::cancel_request)),
        ("plan", method(plans::plan_once)),
        ("diff", method(diffs::diff_once)),
        ("stacks", method(stacks::find)),
        ("evaluate", method(evaluations::evaluate)),
        ("evaluation/cancel", method(evaluations::cancel)),
        ("evaluation/release", method(evaluations::release)),
        ("evaluation/plan", method(plans::plan)),
        ("evaluation/diff", method(diffs::diff)),
        ("evaluation/loading_errors", method(questions::loading_errors)),
        ("evaluation/inputs", method(questions::inputs)),
        ("evaluation/module_directories", method(questions::module_directories)),
        ("evaluation/decisions", method(questions::decisions)),
        ("evaluation/resource", method(questions::resource)),
        ("evaluation/prevent_destroy", method(questions::prevent_destroy)),
        ("evaluation/provisioners", method(questions::provisioners)),
        ("evaluation/why", method(questions::why)),
        ("evaluation/progress", method(questions::progress)),
        ("evaluation/waiting", method(questions::waiting)),
        ("evaluation/paths_read", method(questions::paths_read)),
        ("module/outputs", method(questions::outputs)),
        ("module/children", method(questions::children)),
        ("module/resources", method(questions::resources)),
        ("module/provider", method(questions::provider)),
        ("module/evaluate", method(questions::evaluate)),
        ("module/names", method(questions::names)),
        ("module/refactoring", method(questions::refactoring)),
        ("workspace/open", method(workspaces::open)),
        ("workspace/update", method(workspaces::update)),
        ("stream/open", method(streams::open)),
        ("stream/next", method(streams::next)),
        ("stream/close", method(streams::close)),
        ("call/details", method(questions::call_details)),
        ("language/evaluate", method(language::evaluate)),
        ("language/decode", method(language::decode)),
    ])
});

fn method<P, R>(handle: fn(&Arc<Server>, P) -> Answer<R>) -> Method
where
    P: DeserializeOwned + JsonSchema + 'static,
    R: Serialize + JsonSchema + Send + 'static,
{
    let handler = move |server: &Arc<Server>, params: &str| {
        let misfit = |error| Kind::InvalidParams.because(format_args!("The parameters do not fit: {error}."));
        let result = handle(server, serde_json::from_str(params).map_err(misfit)?)?;
        Ok(result
            .map_ok(|result| Box::new(|id: &RequestId| response(Some(id), Ok(result))) as Unwritten)
            .boxed())
    };
    Method { handler: Box::new(handler), describe: signature::<P, R> }
}

pub fn start(server: &Arc<Server>, method: &str, params: &str) -> Answer<Unwritten> {
    let unknown = || Kind::MethodNotFound.because(format_args!("There is no method {method:?}."));
    (METHODS.get(method).ok_or_else(unknown)?.handler)(server, params)
}

fn now<T: Send + 'static>(result: T) -> Answer<T> {
    Ok(std::future::ready(Ok(result)).boxed())
}

fn once_answered<T: 'static, R>(
    question: nigari_api::Pending<T>,
    shape: impl FnOnce(T) -> R + Send + 'static,
) -> Answer<R> {
    Ok(question.map_ok(shape).err_into().boxed())
}

/// For work that may take long, and would hold up every other answer.
fn on_a_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T, Fault> + Send + 'static) -> Answer<T> {
    Ok(tokio::task::spawn_blocking(work)
        .map(|it| it.map_err(|error| Kind::InternalError.because(error))?)
        .boxed())
}

pub fn signature<P: JsonSchema, R: JsonSchema>(generator: &mut SchemaGenerator) -> Json {
    json!({ "params": generator.subschema_for::<P>(), "result": generator.subschema_for::<R>() })
}

/// The JSON Schema of the protocol, as text.
pub fn schema() -> String {
    let generator = &mut SchemaSettings::draft2020_12().into_generator();
    let methods: BTreeMap<_, _> = METHODS.iter().map(|(name, it)| (name, (it.describe)(generator))).collect();
    let (callbacks, error_data) = (callbacks::signatures(generator), generator.subschema_for::<FaultData>());
    let schema = json!({
        "$schema": generator.settings().meta_schema.clone(),
        "title": "The protocol of nigari serve",
        "protocol_version": PROTOCOL_VERSION,
        "methods": methods,
        "callbacks": callbacks,
        "error_data": error_data,
        "$defs": generator.take_definitions(true),
    });
    format!("{schema:#}\n")
}
