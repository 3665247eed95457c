//! Conversion within the limits.

use nigari_functions::check_digits;
use nigari_model::{Cost, Environment, Limit, Limits, Problem};
use nigari_values::{ConversionError, Fingerprint, Type, Value, convert};

use crate::evaluate::{WORTH_KEEPING, without_provenance};

/// Why [`convert_within`] gave no value.
#[derive(Clone, Debug)]
pub enum Refusal {
    Conversion(ConversionError),
    /// It has no span yet.
    Limit(Problem),
}

/// Converts a value, unless a number in it has too many digits, before or after.
pub fn convert_within(value: &Value, ty: &Type, limits: &Limits) -> Result<Value, Refusal> {
    if ty.is_dynamic() || value.ty() == *ty {
        return convert(value, ty).map_err(Refusal::Conversion);
    }
    check_digits(value, limits).map_err(Refusal::Limit)?;
    let converted = convert(value, ty).map_err(Refusal::Conversion)?;
    check_digits(&converted, limits).and(check_extent(&converted, limits)).map_err(Refusal::Limit)?;
    Ok(converted)
}

/// Runs a conversion, which `name` tells from all others, only once for a large value. Also gives what is left to
/// pay for it.
pub fn convert_once(
    value: &Value,
    name: impl FnOnce() -> Fingerprint,
    environment: &Environment,
    convert: impl FnOnce(&Value) -> Result<Value, Refusal>,
) -> (Result<Value, Refusal>, Cost) {
    let priced = |value: &Value| {
        let outcome = convert(value);
        let made = outcome.as_ref().map_or(0, Value::unshared_size);
        let is_unchanged = outcome.is_ok() && made == 0;
        (outcome, Cost::of(if is_unchanged { 0 } else { value.size() }, made))
    };
    let key = (value.size() >= WORTH_KEEPING).then(|| name().bare_value(value)).flatten();
    let Some(key) = key else { return priced(value) };
    let outcome = environment.once(key, || priced(&without_provenance(value)));
    (outcome.map(|converted| converted.marked(&value.marks().provenance.clone().into())), Cost::default())
}

pub(crate) fn check_extent(value: &Value, limits: &Limits) -> Result<(), Problem> {
    if value.size() > limits.get(Limit::ValueSize) {
        return Err(limits.exceeded(Limit::ValueSize, "This value"));
    }
    if value.depth() as usize > limits.nesting_depth() {
        return Err(limits.exceeded(Limit::NestingDepth, "This value"));
    }
    Ok(())
}
