//! What a provider's function takes and gives.

use nigari_host::FunctionCall;
use nigari_values::{Type, Value, convert};

pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub variadic: Option<Parameter>,
    pub result: Type,
}

pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub takes_null: bool,
    pub takes_unknown: bool,
}

impl Signature {
    /// Pairs each argument, converted, with its parameter.
    pub fn bind(&self, call: &FunctionCall) -> Result<Vec<(&Parameter, Value)>, String> {
        let (given, wanted) = (call.arguments().len(), self.parameters.len());
        if given < wanted || given > wanted && self.variadic.is_none() {
            let least = if self.variadic.is_some() { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(format!("The function takes {least}{wanted} argument{plural}, not {given}."));
        }
        let parameters = self.parameters.iter().chain(self.variadic.iter().cycle());
        let bound = parameters.zip(call.arguments()).map(|(parameter, argument)| {
            let argument = Value::from(argument.clone());
            if argument.is_null() && !parameter.takes_null {
                return Err(parameter.refuses("it must not be null"));
            }
            let converted = convert(&argument, &parameter.ty).map_err(|error| parameter.refuses(error))?;
            Ok((parameter, converted))
        });
        bound.collect()
    }
}

impl Parameter {
    pub fn refuses(&self, reason: impl std::fmt::Display) -> String {
        format!("The argument for {:?} is not valid: {reason}", self.name)
    }
}
