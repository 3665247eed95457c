use std::sync::Arc;

use nigari_values::PathStep;

use crate::{Cause, Target};

/// An unknown that derives from no other, and that a placeholder or an unfinished document waits for.
#[derive(Clone, Debug)]
pub struct Need(Arc<NeedRecord>);

#[derive(Debug)]
pub struct NeedRecord {
    pub address: String,
    pub cause: Cause,
    pub target: Option<Target>,
    pub path: Vec<String>,
}

impl NeedRecord {
    pub fn of(target: Target, path: Vec<String>, cause: Cause) -> NeedRecord {
        let steps: String = path.iter().map(|name| PathStep::from(name.as_str()).to_string()).collect();
        NeedRecord { address: format!("{target}{steps}"), cause, target: Some(target), path }
    }
}

impl Need {
    /// The value: `data.aws_subnets.all.ids`, `module.vpc.vpc_id`, `var.region`.
    pub fn address(&self) -> &str {
        &self.0.address
    }

    /// Why it is unknown.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// The resource instance or missing module that has it, if an override can supply it.
    pub fn target(&self) -> Option<&Target> {
        self.0.target.as_ref()
    }

    /// The names that lead to it from its target: an attribute or output, and perhaps some inside that.
    /// There are none if the target is read as a whole.
    pub fn path(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.path.iter().map(String::as_str)
    }
}

wraps!(Need, NeedRecord);
