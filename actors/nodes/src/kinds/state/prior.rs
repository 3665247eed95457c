//! From a stored object, or an import, to the object that a change starts from.

use std::sync::Arc;

use nigari_changes::{Object, Provided, ProviderAddress, accepted, built_in_import, built_in_object, stored};
use nigari_host::Task;
use nigari_host::internal::{ObjectRequestRecord, ProviderRecord, ResponseRecord, default_object};
use nigari_model::{Code, Places, Problem, ProviderSource, ResourceAddress, Span};
use nigari_runtime::Waiting;
use nigari_values::Value;

use crate::kinds::host_reply::Whereabouts;
use crate::kinds::schema::Lookup;
use crate::{HostCall, HostReply, Pass};

/// An address that has an object, or is to have one, with all that its provider is asked through.
pub struct Holder<'a> {
    pub address: &'a ResourceAddress,
    pub source: &'a ProviderSource,
    /// `None` if the host is not to be asked.
    pub provider: Option<&'a Arc<ProviderRecord>>,
    pub lookup: &'a Lookup,
    pub span: Option<Span>,
}

#[derive(Default)]
pub struct Prior {
    /// Decoded, and at the holder's address.
    pub object: Option<Arc<Object>>,
    /// Only a provider could make of it what its schema wants, so nothing can be planned from it.
    pub is_stand_in: bool,
    pub drifted_from: Option<Arc<Object>>,
}

impl Holder<'_> {
    pub fn prior(
        &self,
        stored: &Arc<Object>,
        refreshes: bool,
        pass: &mut Pass<'_>,
    ) -> Result<Prior, Waiting> {
        let Some(upgraded) = self.upgraded(stored, pass)? else {
            let object = Arc::new(stored.with(self.address, self.protected(stored.value())));
            return Ok(Prior { object: Some(object), is_stand_in: true, drifted_from: None });
        };
        let object = Arc::new(self.object(stored, upgraded));
        if !refreshes {
            return Ok(Prior { object: Some(object), ..Prior::default() });
        }
        let fresh = self.refreshed(&object, pass)?;
        let is_same = fresh.as_ref().is_some_and(|fresh| fresh.decoded() == object.decoded());
        Ok(Prior { object: fresh, is_stand_in: false, drifted_from: (!is_same).then_some(object) })
    }

    /// `import` is an id or an identity, and is known.
    pub fn imported(&self, import: &Value, span: Span, pass: &mut Pass<'_>) -> Result<Prior, Waiting> {
        let provider = Arc::new(ProviderAddress::of(self.source.clone()));
        let blank = Object::of_provider(self.address.clone(), provider, Value::NULL);
        let found = match self.lookup {
            Lookup::BuiltIn(schema) if import.as_str().is_some() => {
                Some(Arc::new(blank.with(self.address, built_in_import(import, schema))))
            }
            Lookup::BuiltIn(_) => None,
            _ => match self.ask(Task::Import, None, Some(import), pass)? {
                Some(response) if response.provided.value.is_null() => None,
                Some(response) => self.refreshed(&Arc::new(self.object(&blank, response)), pass)?,
                None => return Ok(Prior { is_stand_in: true, ..Prior::default() }),
            },
        };
        if found.is_none() {
            let detail = format!("The provider has no such object to import into {}.", self.address);
            pass.report(Problem::error(Code::ImportFoundNothing, detail).at(span));
        }
        Ok(Prior { object: found, ..Prior::default() })
    }

    /// Lets the provider object.
    pub fn plan_deletion(&self, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<(), Waiting> {
        self.ask(Task::Delete, Some(object), None, pass).map(drop)
    }

    fn upgraded(&self, stored: &Arc<Object>, pass: &mut Pass<'_>) -> Result<Option<ResponseRecord>, Waiting> {
        let task =
            if stored.address.type_name() == self.address.type_name() { Task::Upgrade } else { Task::Move };
        if let Lookup::BuiltIn(schema) = self.lookup {
            let value = built_in_object(stored, schema).map_err(|reason| {
                let detail = format!("The state's {} cannot be used: {reason}.", stored.address);
                pass.report(Problem { span: self.span, ..Problem::error(Code::UnreadableObject, detail) });
            });
            return Ok(value.ok().map(|value| ResponseRecord::of(Provided::of(value))));
        }
        let is_for_host = self.host(pass).is_some() && (task == Task::Move || stored.json().is_some());
        let response = match is_for_host {
            true => self.ask(task, Some(stored), None, pass)?,
            false => Some(ResponseRecord::of(default_object(task, Some(stored), self.lookup.schema()))),
        };
        if response.as_ref().is_some_and(|it| it.provided.value.is_null()) {
            let detail = format!("Nothing was given in place of the state's {}.", stored.address);
            pass.report(Problem { span: self.span, ..Problem::error(Code::InvalidHostResult, detail) });
            return Ok(None);
        }
        Ok(response.filter(|it| !it.provided.is_stand_in))
    }

    /// `None` if it is gone. One that cannot be read stays as it is.
    fn refreshed(&self, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<Option<Arc<Object>>, Waiting> {
        Ok(match self.ask(Task::Refresh, Some(object), None, pass)? {
            Some(response) if response.provided.value.is_null() => None,
            Some(response) => Some(Arc::new(self.object(object, response))),
            None => Some(object.clone()),
        })
    }

    /// What was secret in the earlier form is so in the later.
    fn object(&self, earlier: &Object, response: ResponseRecord) -> Object {
        let value = match self.lookup {
            Lookup::BuiltIn(_) => response.provided.value,
            _ => self.protected(earlier.marking(&response.provided.value)),
        };
        let mut object = earlier.with(self.address, value);
        object.schema_version = self.lookup.schema().map_or(earlier.schema_version, |schema| schema.version);
        object.private = response.private.or(object.private.take());
        let has_other_type = earlier.address.type_name() != self.address.type_name();
        object.identity = response.identity.or(object.identity.take().filter(|_| !has_other_type));
        if object.provider.source != *self.source && has_other_type {
            object.provider = Arc::new(ProviderAddress::of(self.source.clone()));
        }
        object
    }

    fn protected(&self, value: Value) -> Value {
        if let Lookup::Found(schema) = self.lookup { stored(&value, schema) } else { value }
    }

    fn host(&self, pass: &Pass<'_>) -> Option<&Arc<ProviderRecord>> {
        self.provider
            .filter(|_| pass.loaded.hosts.has_glue && !self.source.is_built_in() && !self.lookup.has_failed())
    }

    /// The host's answer, which is null or fits the schema. `None` if it has none, or has an error.
    fn ask(
        &self,
        task: Task,
        object: Option<&Arc<Object>>,
        import: Option<&Value>,
        pass: &mut Pass<'_>,
    ) -> Result<Option<ResponseRecord>, Waiting> {
        let Some(provider) = self.host(pass) else { return Ok(None) };
        let loaded = pass.loaded;
        let call = || {
            let record = ObjectRequestRecord {
                task,
                address: self.address.clone(),
                provider: loaded.placer().provider(provider.clone().into()),
                schema: self.lookup.shared().cloned(),
                object: object.cloned().map(Into::into),
                import: import.map(|it| it.untracked().into()),
                span: self.span,
            };
            HostCall::Object(record.into())
        };
        let Some(reply) = pass.host(&format!("{task:?}"), call)? else { return Ok(None) };
        let is_silent = matches!(&*reply, HostReply::Checked(found, Some(it)) if found.is_empty() && it.diagnostics.is_empty());
        let is_sound = is_silent || self.report(&reply, object, pass);
        let mut response = match &*reply {
            HostReply::Checked(_, Some(it))
                if is_sound && !it.provided.is_stand_in && task != Task::Delete =>
            {
                it.clone()
            }
            _ => return Ok(None),
        };
        let value = response.provided.value.untracked();
        match accepted(&value, &Value::NULL, self.lookup.schema()) {
            _ if value.is_null() => {}
            Ok(value) => response.provided.value = value,
            Err(reason) => {
                pass.report(Problem { span: self.span, ..Problem::error(Code::InvalidHostResult, reason) });
                return Ok(None);
            }
        }
        Ok(Some(response))
    }

    /// Whether there was no error.
    fn report(&self, reply: &HostReply, object: Option<&Arc<Object>>, pass: &mut Pass<'_>) -> bool {
        let at = Whereabouts {
            span: self.span,
            places: &Places::default(),
            config: &object.map_or(Value::NULL, |object| self.protected(object.value())),
            provider: self.provider.map(|provider| &**provider),
            provider_span: pass.loaded.provider_span(self.source),
        };
        let problems = at.problems(reply);
        let is_sound = !problems.iter().any(|(problem, _)| problem.is_error());
        pass.effects.problems.extend(problems.into_iter().map(|(problem, _)| problem));
        is_sound
    }
}
