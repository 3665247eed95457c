//! Decides which value a scalar stands for.

use nigari_model::Limits;
use nigari_values::convert;

use super::scalars::{Scalar, Style};
use crate::encoding::decode_base64;
use crate::prelude::*;
use crate::time::{Dialect, Timestamp};

/// `tag` is the name of one of YAML's own.
pub(super) fn resolve(scalar: &Scalar, tag: Option<&str>) -> Result<Value, &'static str> {
    let text = &*scalar.text;
    match tag {
        Some("str") => return Ok(Value::string(text)),
        Some("binary") => {
            return decode_base64(text).map(|_| Value::string(text)).ok_or("binary data is not Base64");
        }
        None | Some("bool" | "int" | "float" | "null" | "timestamp") => {}
        Some(_) => return Err("a tag does not suit a scalar"),
    }
    let may_be_typed = text.chars().next().is_none_or(|first| "+-.0123456789~yYnNtTfFoO".contains(first));
    let typed = match scalar.style {
        _ if !may_be_typed => None,
        Style::Quoted => Some(Value::string(text)),
        _ => typed(text, tag)?,
    };
    match (typed, tag) {
        (Some(value), _) => Ok(value),
        (None, None) => Ok(Value::string(text)),
        (None, Some("null")) => Ok(Value::NULL),
        (None, Some(_)) => Err("a scalar does not suit its tag"),
    }
}

fn typed(text: &str, tag: Option<&str>) -> Result<Option<Value>, &'static str> {
    let number = match text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Some(Value::NULL)),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            return Ok(Some(Value::bool(true)));
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            return Ok(Some(Value::bool(false)));
        }
        ".nan" | ".NaN" | ".NAN" => return Err("no value stands for NaN"),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Number::from_f64(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Number::from_f64(f64::NEG_INFINITY),
        _ if matches!(tag, Some("int" | "float")) => {
            let text = text.replace('_', "");
            match text.strip_prefix('-') {
                Some(magnitude) if magnitude.starts_with('0') => {
                    number(magnitude)?.map(|magnitude| magnitude.neg())
                }
                _ => number(&text)?,
            }
        }
        _ => number(text)?,
    };
    let time = || Timestamp::parse(text, Dialect::Yaml).filter(|_| matches!(tag, None | Some("timestamp")));
    Ok(number.map(Value::number).or_else(|| time().map(|time| Value::string(time.to_string()))))
}

fn number(text: &str) -> Result<Option<Number>, &'static str> {
    const TOO_LARGE: &str = "a number is out of range";
    let are_digits = |text: &str, radix| !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix));
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|digits| are_digits(digits, radix)) {
            return u64::from_str_radix(digits, radix)
                .map(|number| Some(number.into()))
                .map_err(|_| TOO_LARGE);
        }
    }
    let (mantissa, exponent) = unsigned(text).split_once(['e', 'E']).unwrap_or((unsigned(text), "0"));
    if are_digits(&mantissa.replacen('.', "", 1), 10) && are_digits(unsigned(exponent), 10) {
        return Number::parse(text).map(Some).ok_or(TOO_LARGE);
    }
    Ok(None)
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// A key, or a block scalar without a tag, as a string. `None` for a collection.
pub(super) fn as_string(value: &Value, limits: &Limits) -> Result<Option<Value>, CallError> {
    crate::check_digits(value, limits).map_err(CallError::limit)?;
    Ok(convert(value, &Type::String).ok())
}
