//! What an expression can ask of the node that evaluates it.

use std::sync::Arc;

use nigari_values::{ArcStr, Handle, Provenance, Value};

use crate::{Environment, Problem, ProviderSource, Span, Symbol};

/// One pass of one node's evaluation, in one module instance.
///
/// For a value that it does not have yet, a scope notes the request and gives [`Value::STAND_IN`].
/// The whole pass is then thrown away, with all that it reported, and run again later. The defaults suit
/// a scope that has no blocks in it.
pub trait Scope {
    fn environment(&self) -> &Arc<Environment>;

    /// `path.module`.
    fn directory(&self) -> &ArcStr;

    fn is_root(&self) -> bool {
        true
    }

    /// The code has no instances and is only being checked, so a resource's false condition is no failure.
    fn is_hypothetical(&self) -> bool {
        false
    }

    /// The code is of an instance that exists: it is neither hypothetical nor in a placeholder.
    fn is_sure_to_run(&self) -> bool {
        !self.is_hypothetical()
    }

    /// A variable or local gives its value. A resource or module call gives a handle, or null if it is
    /// disabled, or an unknown if its instances are.
    fn read(&mut self, symbol: Symbol, span: Span) -> Value;

    /// The value that a handle names, without the marks that the handle itself carries.
    /// `None` if it names an attribute of all instances and one of them lacks it.
    fn resolve(&mut self, _handle: &Handle, _span: Span) -> Option<Value> {
        None
    }

    /// Whether the schema of the resource that a handle names has no such attribute. No instance is awaited.
    fn rules_out(&mut self, _handle: &Handle, _attribute: &str) -> bool {
        false
    }

    /// `each.value` may hold handles.
    fn repetition(&mut self, _part: Repetition, _span: Span) -> Value {
        Value::UNKNOWN
    }

    /// What else an attribute derives from that an open object is asked for, and does not hold.
    fn unwritten(&mut self, _object: &Value, _name: &str) -> Provenance {
        Provenance::NONE
    }

    /// Asks the block for an expression that is the same for all its instances; see
    /// [`Module::shared`](crate::Module::shared). On `None`, evaluate it in place.
    fn shared(&mut self, _slot: u32, _span: Span) -> Option<Arc<Shared>> {
        None
    }

    /// Calls a function of the host's that has to be waited for. The arguments are known, and carry no marks.
    fn call_host(&mut self, _name: &ArcStr, _arguments: &[Value]) -> Result<Value, String> {
        Ok(Value::UNKNOWN)
    }

    /// Calls a provider's function. The arguments carry no marks.
    fn call_provider(
        &mut self,
        _provider: &ProviderSource,
        _name: &ArcStr,
        _arguments: Vec<Value>,
    ) -> Result<Value, String> {
        Ok(Value::UNKNOWN)
    }

    fn report(&mut self, problem: Problem);

    /// Notes how one of the node's check rules ended, with its message if it failed.
    fn record_check(&mut self, _status: CheckStatus, _message: Option<String>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    CountIndex,
    EachKey,
    EachValue,
}

/// The result of a shared expression. It may hold handles, and its problems are for each reader to report or catch.
pub struct Shared {
    pub value: Value,
    pub problems: Vec<Problem>,
}

/// How a validation, precondition, postcondition or assertion ended. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum CheckStatus {
    /// The condition is true.
    Pass,
    /// The condition is not known yet.
    Unknown,
    /// The condition is false.
    Fail,
    /// The condition could not be evaluated.
    Error,
}
