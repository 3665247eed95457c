//! Dates and times.

mod layout;
mod timestamp;

use nigari_model::Phase;

use self::timestamp::SECOND;
pub(crate) use self::timestamp::{Dialect, Timestamp};
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("timestamp", &[], now).impure().timed(),
    Function::text("plantimestamp", &[], now).timed(),
    Function::text("formatdate", &[string("format"), string("time")], formatdate).that(Use::Cuts),
    Function::new("timeadd", &[string("timestamp"), string("duration")], Returns::Fixed(Ty::String), timeadd)
        .that(Use::Builds),
    Function::new(
        "timecmp",
        &[string("timestamp_a"), string("timestamp_b")],
        Returns::Fixed(Ty::Number),
        timecmp,
    )
    .not_null(),
];

fn now(call: &Call) -> Outcome {
    Ok(match call.environment.clock.filter(|_| call.environment.phase != Phase::Validate) {
        Some(clock) => Value::string(Timestamp::from(clock).to_string()),
        None if call.environment.phase == Phase::Apply => {
            return Err(CallError::general("needs the time, and this apply was given no clock"));
        }
        None => Value::unknown(Type::String),
    })
}

fn timestamp_at(call: &Call, position: usize, dialect: Dialect) -> Result<Timestamp, CallError> {
    let message = "must be an RFC 3339 timestamp, such as \"2024-03-09T07:05:02Z\"";
    Timestamp::parse(call.string(position), dialect).ok_or_else(|| call.invalid(position, message))
}

fn formatdate(call: &Call) -> Outcome {
    layout::lay_out(call.string(0), timestamp_at(call, 1, Dialect::Strict)?).map(Value::string)
}

fn timeadd(call: &Call) -> Outcome {
    let mut time = timestamp_at(call, 0, Dialect::Strict)?;
    let message = "must be a duration in h, m, s, ms, us or ns, such as \"1h30m\", of under 292 years";
    time.nanoseconds += i128::from(parse_duration(call.string(1)).ok_or_else(|| call.invalid(1, message))?);
    Ok(Value::string(time.to_string()))
}

fn timecmp(call: &Call) -> Outcome {
    let (a, b) = (timestamp_at(call, 0, Dialect::Lenient)?, timestamp_at(call, 1, Dialect::Lenient)?);
    Ok(Value::number(a.nanoseconds.cmp(&b.nanoseconds) as i64))
}

/// In nanoseconds.
fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0;
    loop {
        let (amount, after) = rest.split_at(rest.find(|next| !is_numeric(next))?);
        let unit;
        (unit, rest) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
            return None;
        }
        let fraction = &fraction[..fraction.len().min(18)];
        let integer = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok() };
        let part = integer(fraction)? as f64 * (unit as f64 / 10u64.pow(fraction.len() as u32) as f64);
        total += i128::from(integer(whole)?) * i128::from(unit) + part as i128;
        let signed = i64::try_from(if text.starts_with('-') { -total } else { total }).ok()?;
        if rest.is_empty() {
            return Some(signed);
        }
    }
}
