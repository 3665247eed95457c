//! Scopes that answer some reads themselves, and pass the rest on.

use std::sync::Arc;

use nigari_model::{
    CheckStatus, Environment, Problem, ProviderSource, Repetition, Scope, Shared, Span, Symbol,
};
use nigari_values::{ArcStr, Handle, Referent, Value};

use crate::module::HclModule;

pub(crate) struct Screened<'a> {
    pub inner: &'a mut dyn Scope,
    pub screen: Screen<'a>,
}

pub(crate) enum Screen<'a> {
    /// Hides all that an input or an instance decides, so that an error that remains is in the code itself.
    Inputs(&'a HclModule),
    /// Gives `this` for the instance that is being evaluated, which must not wait for itself.
    OwnInstance { resource: u32, this: Value, siblings: Option<Arc<dyn Referent>> },
}

impl Screened<'_> {
    fn own_position(&mut self, siblings: &dyn Referent, span: Span) -> Option<usize> {
        match siblings.keys() {
            Some(keys) => keys.position(self.inner.repetition(Repetition::EachKey, span).as_str()?),
            None => self.inner.repetition(Repetition::CountIndex, span).as_number()?.to_usize(),
        }
    }
}

impl Scope for Screened<'_> {
    fn environment(&self) -> &Arc<Environment> {
        self.inner.environment()
    }

    fn directory(&self) -> &ArcStr {
        self.inner.directory()
    }

    fn is_root(&self) -> bool {
        self.inner.is_root()
    }

    fn is_hypothetical(&self) -> bool {
        self.inner.is_hypothetical()
    }

    fn is_sure_to_run(&self) -> bool {
        self.inner.is_sure_to_run()
    }

    fn read(&mut self, symbol: Symbol, span: Span) -> Value {
        match (&mut self.screen, symbol) {
            (Screen::Inputs(module), Symbol::Variable(index)) => {
                Value::unknown(module.outline.variables[index as usize].ty.clone())
            }
            (Screen::Inputs(module), Symbol::Local(index)) if module.graph.is_fixed(index) => {
                self.inner.read(symbol, span)
            }
            (Screen::Inputs(_), _) => Value::UNKNOWN,
            (Screen::OwnInstance { resource, siblings, .. }, _) => {
                let value = self.inner.read(symbol, span);
                if symbol == Symbol::Resource(*resource) {
                    *siblings = value.as_handle().map(|handle| handle.referent.clone());
                }
                value
            }
        }
    }

    fn rules_out(&mut self, handle: &Handle, attribute: &str) -> bool {
        self.inner.rules_out(handle, attribute)
    }

    fn resolve(&mut self, handle: &Handle, span: Span) -> Option<Value> {
        let Screen::OwnInstance { this, siblings: Some(siblings), .. } = &self.screen else {
            return self.inner.resolve(handle, span);
        };
        let (this, referent) = (this.clone(), &*handle.referent);
        if !Arc::ptr_eq(siblings, &handle.referent) {
            return self.inner.resolve(handle, span);
        }
        match handle.instance {
            Some(_) if handle.instance == self.own_position(referent, span) => Some(this),
            None if referent.count() == 1 => {
                let part = match &handle.attribute {
                    Some(name) if this.is_known() => {
                        this.as_entries()?.get(name)?.clone().read_from(this.marks())
                    }
                    Some(_) => Value::UNKNOWN,
                    None => this,
                };
                Some(match referent.keys() {
                    Some(keys) => Value::object_of(keys.clone(), vec![part]),
                    None => Value::tuple(vec![part]),
                })
            }
            _ => self.inner.resolve(handle, span),
        }
    }

    fn repetition(&mut self, part: Repetition, span: Span) -> Value {
        match self.screen {
            Screen::Inputs(_) => Value::UNKNOWN,
            Screen::OwnInstance { .. } => self.inner.repetition(part, span),
        }
    }

    /// The block would evaluate it without the screen.
    fn shared(&mut self, _slot: u32, _span: Span) -> Option<Arc<Shared>> {
        None
    }

    fn call_provider(
        &mut self,
        provider: &ProviderSource,
        name: &ArcStr,
        arguments: Vec<Value>,
    ) -> Result<Value, String> {
        self.inner.call_provider(provider, name, arguments)
    }

    fn report(&mut self, problem: Problem) {
        self.inner.report(problem);
    }

    fn record_check(&mut self, status: CheckStatus, message: Option<String>) {
        self.inner.record_check(status, message);
    }
}
