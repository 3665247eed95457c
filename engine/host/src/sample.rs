use std::sync::Arc;

use nigari_model::{Excerpt, InstanceKey};

use crate::{Diagnostic, Explanation, ModuleInstance, Pending, Value};

/// The values that one expression takes in one module instance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Samples {
    /// In the order of the instances, and of the turns in each. If evaluation never comes to the expression,
    /// there is one, which is not [reached](Sample::is_reached).
    pub samples: Vec<Sample>,
    /// There may be more than these.
    pub is_cut: bool,
}

/// An expression in one instance of its block, and in one turn of each loop and `dynamic` block around it.
///
/// It is made to be shown: what the text around it says is secret is [hidden](Value::is_hidden).
#[derive(Clone, Debug)]
pub struct Sample(SampleRecord);

#[derive(Clone, Debug)]
pub struct SampleRecord {
    pub instance: InstanceKey,
    pub turns: Vec<(String, Value)>,
    pub value: Value,
    pub is_reached: bool,
    pub error: Option<Diagnostic>,
}

impl Sample {
    /// The key of the instance, or none if the expression reads nothing that tells instances apart.
    pub fn instance(&self) -> &InstanceKey {
        &self.0.instance
    }

    /// The variable of each loop, the outermost first, with the key of the element that it holds.
    pub fn turns(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.turns.iter().map(|(name, key)| (name.as_str(), key))
    }

    /// The value. What failed in it is unknown.
    pub fn value(&self) -> &Value {
        &self.0.value
    }

    /// False if a condition, an empty loop or a block with no instances keeps evaluation from coming here.
    pub fn is_reached(&self) -> bool {
        self.0.is_reached
    }

    /// The expression's own first error.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.0.error.as_ref()
    }
}

wraps!(Sample, SampleRecord);

pub fn samples(samples: Vec<Sample>, is_cut: bool) -> Samples {
    Samples { samples, is_cut }
}

pub fn sample(module: &ModuleInstance, excerpt: Arc<Excerpt>, limit: usize) -> Pending<Samples> {
    module.evaluation.0.sample(&module.address, excerpt, limit)
}

pub fn explain_sample(
    module: &ModuleInstance,
    excerpt: Arc<Excerpt>,
    position: usize,
) -> Pending<Explanation> {
    module.evaluation.0.explain_sample(&module.address, excerpt, position)
}
