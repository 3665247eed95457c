//! A host whose objects can be counted, and that applies a plan as the manual says.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use nigari::{
    Glue, HostError, ObjectRequest, Options, Phase, Plan, Providers, Request, Response, Schema,
    SchemaRequest, Stage, State, Task, Type, Value,
};

use crate::support::plan;

/// `cloud_thing` is like `terraform_data`, but its objects exist here, by id.
#[derive(Clone, Default)]
pub struct Cloud(Arc<Mutex<World>>);

#[derive(Default)]
pub struct World {
    pub objects: BTreeMap<String, Value>,
    pub calls: Vec<String>,
    /// How often each address has been created, so that ids owe nothing to scheduling.
    creations: BTreeMap<String, usize>,
}

pub fn id_of(object: &Value) -> String {
    object.get("id").unwrap().as_str().unwrap().to_owned()
}

impl Cloud {
    pub fn world(&self) -> std::sync::MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }

    pub fn calls(&self) -> Vec<String> {
        let mut calls = std::mem::take(&mut self.world().calls);
        calls.sort();
        calls
    }

    pub fn serving(&self, options: Options) -> Options {
        options.providers(self.clone()).glue(self.clone())
    }

    /// Plans, and carries the plan out. Gives it, and the evaluation that applied it.
    pub fn converge(&self, options: Options, state: State) -> (Plan, Plan) {
        let options = self.serving(options);
        let planned = plan(options.clone().state(state));
        self.delete(&planned, Stage::DeleteFirst);
        let applied = plan(options.apply(&planned));
        if !applied.has_errors() {
            self.delete(&planned, Stage::DeleteLast);
        }
        (planned, applied)
    }

    fn delete(&self, plan: &Plan, stage: Stage) {
        for step in plan.steps().iter().filter(|it| it.stage() == stage) {
            if step.change().address().type_name() == "cloud_thing" {
                let id = id_of(&step.change().before().unwrap());
                assert!(self.world().objects.remove(&id).is_some(), "{id} is deleted twice");
            }
        }
    }
}

impl Providers for Cloud {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let thing = Schema::new().optional("input", Type::ANY).optional("triggers_replace", Type::ANY);
        let thing = thing.computed("id", Type::STRING).computed("output", Type::ANY);
        Ok(Some(if request.resource_type().is_some() { thing } else { Schema::new() }))
    }
}

impl Glue for Cloud {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        if request.provider().provider().is_built_in() {
            return Ok(request.default_response());
        }
        let (address, proposed) = (request.address().to_string(), request.proposed());
        let (input, prior) = (proposed.get("input").unwrap(), request.prior().map(|it| it.value()));
        let mut world = self.world();
        world.calls.push(format!(
            "{:?} {address}{}",
            request.phase(),
            if prior.is_some() { " again" } else { "" }
        ));
        if request.waits_for_apply() {
            return Ok(request.default_response());
        }
        let is_data = request.address().mode() == nigari::ResourceMode::Data;
        if request.phase() == Phase::Plan && !is_data {
            let planned = match prior {
                Some(prior) if input.is_wholly_known() && prior.get("input") == Some(input) => proposed,
                Some(_) => proposed.with("output", Value::unknown(Type::ANY)),
                None => proposed
                    .with("output", Value::unknown(Type::ANY))
                    .with("id", Value::unknown(Type::STRING)),
            };
            return Ok(Response::new(planned).requires_replace([vec!["triggers_replace".into()]]));
        }
        if input.as_str() == Some("fail") {
            return Err("it cannot be made".into());
        }
        let id = prior.as_ref().map_or_else(
            || {
                let number = world.creations.entry(address.clone()).or_default();
                *number += 1;
                format!("<{}#{number}>", address.replace('"', "'"))
            },
            id_of,
        );
        assert_eq!(world.objects.contains_key(&id), prior.is_some(), "{id}");
        let object = proposed.with("id", id.as_str()).with("output", input);
        if !is_data {
            world.objects.insert(id.clone(), object.clone());
        }
        Ok(Response::new(object).with_private(id.into_bytes()))
    }

    async fn object(&self, request: ObjectRequest) -> Result<Response, HostError> {
        let mut world = self.world();
        world.calls.push(format!("{:?} {}", request.task(), request.address()));
        let id = request.import_id().map(String::from).or_else(|| Some(id_of(&request.object()?.value())));
        Ok(match request.task() {
            Task::Refresh | Task::Import => {
                Response::new(world.objects.get(&id.unwrap()).cloned().unwrap_or(Value::null()))
            }
            _ => request.default_response(),
        })
    }
}
