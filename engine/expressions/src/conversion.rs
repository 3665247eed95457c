//! Conversion within the limits.

use nigari_functions::check_digits;
use nigari_model::{Limit, Limits, Problem};
use nigari_values::{ConversionError, Type, Value, convert};

/// Why [`convert_within`] gave no value.
#[derive(Debug)]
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

pub(crate) fn check_extent(value: &Value, limits: &Limits) -> Result<(), Problem> {
    if value.size() > limits.get(Limit::ValueSize) {
        return Err(limits.exceeded(Limit::ValueSize, "This value"));
    }
    if value.depth() as usize > limits.nesting_depth() {
        return Err(limits.exceeded(Limit::NestingDepth, "This value"));
    }
    Ok(())
}
