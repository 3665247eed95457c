//! What is asked of a plugin about an object that exists already: to upgrade, move, refresh, import or delete it.

use std::sync::Arc;

use bytes::Bytes;
use nigari_changes::with_empty_blocks;
use nigari_host::internal::coded_error;
use nigari_host::{Diagnostic, ObjectRequest, StateObject, Task};
use nigari_model::{Code, Schema, Secrets};
use nigari_values::{Type, Value};

use crate::calls::{Answer, Body, CAPABILITIES, NULL, decode};
use crate::identity::{self, IdentityType};
use crate::process::Process;
use crate::protocol::{self, Method, ObjectResponse, Stored};
use crate::provider::Plugin;
use crate::report::unusable;

/// One request on its way to a configured plugin.
pub struct ObjectCall<'a> {
    plugin: &'a Plugin,
    process: &'a Process,
    request: &'a ObjectRequest,
    /// Holds the object, or for an import its identity.
    body: Body,
}

impl<'a> ObjectCall<'a> {
    pub fn new(
        plugin: &'a Plugin,
        process: &'a Process,
        request: &'a ObjectRequest,
        schema: Arc<Schema>,
        provider_secrets: &Secrets,
    ) -> ObjectCall<'a> {
        let value = request.object().map(StateObject::value).or_else(|| request.import_identity().cloned());
        let body = Body::new(value.map_or(Value::NULL, Value::from), schema, provider_secrets);
        ObjectCall { plugin, process, request, body }
    }

    /// An answer with no value and no error leaves the request to its default.
    pub async fn answer(&self) -> Result<Answer, Diagnostic> {
        let stored = self.request.object().and_then(StateObject::json);
        let stored = stored.map(|json| Stored { json: Bytes::copy_from_slice(json.as_bytes()) });
        match (self.request.task(), self.request.object(), stored) {
            (Task::Upgrade, Some(object), Some(stored)) => self.upgrade(object, stored).await,
            (Task::Move, Some(object), Some(stored)) => self.convert_type(object, stored).await,
            (Task::Refresh, Some(object), _) => self.refresh(object).await,
            (Task::Delete, Some(object), _) if self.plugin.catalog.plans_deletions => {
                self.delete(object).await
            }
            (Task::Import, ..) => self.import().await,
            _ => Ok(Answer::default()),
        }
    }

    /// Also when the versions are the same, since a provider may tidy up what it stored.
    async fn upgrade(&self, object: &StateObject, stored: Stored) -> Result<Answer, Diagnostic> {
        let (version, known) = (object.schema_version(), self.body.schema.version);
        if version > known {
            return Err(refused(format!(
                "The state has {} in version {version} of its schema, and this release of the provider knows \
                 only {known}. Use the release that wrote the state, or a later one.",
                object.address()
            )));
        }
        let request = protocol::UpgradeRequest { type_name: self.type_name(), version, stored: Some(stored) };
        let response = self.body.call(self.process, Method::Upgrade, request).await?;
        let mut answer = Answer { private: None, ..self.object_in(response).await };
        self.upgrade_identity(object, &mut answer).await?;
        Ok(answer)
    }

    async fn upgrade_identity(&self, object: &StateObject, answer: &mut Answer) -> Result<(), Diagnostic> {
        let Some((stored, version)) = identity::as_stored(object) else { return Ok(()) };
        let Some(ty) = self.identity_type().await.filter(|ty| version < ty.version) else { return Ok(()) };
        let request = protocol::UpgradeRequest { type_name: self.type_name(), version, stored: Some(stored) };
        let protocol::UpgradedIdentity { identity, diagnostics } =
            self.body.call(self.process, Method::UpgradeIdentity, request).await?;
        answer.identity = identity.and_then(|identity| ty.decoded(identity));
        answer.diagnostics.extend(self.body.diagnostics(diagnostics));
        Ok(())
    }

    async fn convert_type(&self, object: &StateObject, stored: Stored) -> Result<Answer, Diagnostic> {
        let (source_type_name, type_name) = (object.address().type_name().to_owned(), self.type_name());
        if !self.plugin.catalog.moves_between_types {
            return Err(refused(format!(
                "The provider moves no object between types, so it cannot make a {type_name} of {}. Forget the \
                 object with a `removed` block and import it again.",
                object.address()
            )));
        }
        let (identity, identity_version) = identity::as_stored(object).unzip();
        let request = protocol::MoveRequest {
            source_provider: object.provider_source().into(),
            source_type_name,
            source_version: object.schema_version(),
            stored: Some(stored),
            type_name,
            private: Bytes::copy_from_slice(object.private()),
            identity,
            identity_version: identity_version.unwrap_or_default(),
        };
        Ok(self.object_in(self.body.call(self.process, Method::Move, request).await?).await)
    }

    async fn refresh(&self, object: &StateObject) -> Result<Answer, Diagnostic> {
        let request = protocol::RefreshRequest {
            type_name: self.type_name(),
            state: Some(self.body.encoded(&self.body.config)?),
            private: Bytes::copy_from_slice(object.private()),
            provider_meta: NULL,
            capabilities: CAPABILITIES,
            identity: identity::to_send(object, self.plugin, self.process).await,
        };
        let response: ObjectResponse = self.body.call(self.process, Method::Refresh, request).await?;
        let is_gone = decode(response.state.clone(), self.body.schema.ty()).is_ok_and(|it| it.is_null());
        Ok(if is_gone { self.absent(response.diagnostics) } else { self.object_in(response).await })
    }

    async fn delete(&self, object: &StateObject) -> Result<Answer, Diagnostic> {
        let request = protocol::PlanRequest {
            type_name: self.type_name(),
            prior: Some(self.body.encoded(&self.body.config)?),
            proposed: NULL,
            config: NULL,
            private: Bytes::copy_from_slice(object.private()),
            provider_meta: NULL,
            capabilities: CAPABILITIES,
            identity: identity::to_send(object, self.plugin, self.process).await,
        };
        let response: protocol::PlanResponse = self.body.call(self.process, Method::Plan, request).await?;
        Ok(Answer { diagnostics: self.body.diagnostics(response.diagnostics), ..Answer::default() })
    }

    async fn import(&self) -> Result<Answer, Diagnostic> {
        let is_by_identity = self.request.import_identity().is_some();
        let request = protocol::ImportRequest {
            type_name: self.type_name(),
            id: self.request.import_id().unwrap_or_default().into(),
            capabilities: CAPABILITIES,
            identity: if is_by_identity { Some(self.identity_to_import().await?) } else { None },
        };
        let protocol::ImportResponse { mut objects, diagnostics } =
            self.body.call(self.process, Method::Import, request).await?;
        let Some(object) = objects.pop() else { return Ok(self.absent(diagnostics)) };
        if !objects.is_empty() {
            return Err(refused(format!("It gives {} objects, and an import takes one.", objects.len() + 1)));
        }
        if object.type_name != self.type_name() {
            return Err(unusable("it is of another resource type"));
        }
        let protocol::Imported { state, private, identity, .. } = object;
        Ok(self
            .object_in(ObjectResponse { state, diagnostics, private, identity, moved_identity: None })
            .await)
    }

    async fn identity_to_import(&self) -> Result<protocol::Identity, Diagnostic> {
        let (type_name, written) = (self.type_name(), &self.body.config);
        let Some(ty @ IdentityType { constraint: Type::Object(attributes), .. }) =
            &self.identity_type().await
        else {
            return Err(refused(format!("A {type_name} has no identity. Import it by `id`.")));
        };
        let mut names = written.as_entries().into_iter().flat_map(|entries| entries.keys.iter());
        if let Some(name) = names.find(|name| attributes.get(name).is_none()) {
            return Err(refused(format!("The identity of a {type_name} has no attribute named {name:?}.")));
        }
        ty.encoded(written, &type_name)
    }

    async fn identity_type(&self) -> Option<IdentityType> {
        self.plugin.identity_type(self.process, self.request.address().type_name()).await
    }

    fn type_name(&self) -> String {
        self.request.address().type_name().to_owned()
    }

    async fn object_in(&self, response: ObjectResponse) -> Answer {
        let answer = self.body.answer(response.state, false, response.diagnostics).wholly_known();
        let value = answer.value.map(|value| with_empty_blocks(&value, &self.body.schema));
        let identity = match response.identity.or(response.moved_identity) {
            Some(identity) => self.identity_type().await.and_then(|ty| ty.decoded(identity)),
            None => None,
        };
        Answer { value, private: Some(response.private), identity, ..answer }
    }

    fn absent(&self, said: Vec<protocol::Diagnostic>) -> Answer {
        let diagnostics = self.body.diagnostics(said);
        let value = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(Value::NULL);
        Answer { value, diagnostics, ..Answer::default() }
    }
}

pub fn refused(detail: String) -> Diagnostic {
    coded_error(Code::ProviderCallFailed, detail)
}
