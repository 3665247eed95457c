//! A reference to instances whose values have not been asked for yet.

use std::any::Any;
use std::sync::Arc;

use arcstr::ArcStr;

use crate::{Keys, Marks, Provenance};

/// The instances of one resource or module call, whose keys are known.
pub trait Referent: Any + Send + Sync {
    /// How many instances there are.
    fn count(&self) -> usize;

    /// Their keys under `for_each`; `None` under `count`.
    fn keys(&self) -> Option<&Keys>;

    /// The outputs of each instance of a module call; `None` for a resource.
    fn outputs(&self) -> Option<&Keys>;

    /// The tracking marks of whatever decided the keys.
    fn marks(&self) -> &Marks;

    /// Every instance of a resource, without waiting for any.
    fn origins(&self) -> Provenance;

    /// The same for one instance.
    fn origin(&self, _position: usize) -> Provenance {
        self.origins()
    }
}

/// Names all instances or one, and of those either the whole value or one attribute.
#[derive(Clone)]
pub struct Handle {
    pub referent: Arc<dyn Referent>,
    pub instance: Option<usize>,
    /// Of one instance, an output that exists. Of all, what the splat `[*].attribute` reads.
    pub attribute: Option<ArcStr>,
}
