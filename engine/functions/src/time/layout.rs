//! The layouts of `formatdate`.

use super::timestamp::{Civil, Timestamp};
use crate::CallError;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub(super) fn lay_out(mut layout: &str, time: Timestamp) -> Result<String, CallError> {
    let (mut out, civil) = (String::new(), time.civil());
    while let Some(first) = layout.chars().next() {
        let token;
        if first == '\'' {
            layout = quoted(&layout[1..], &mut out)
                .ok_or_else(|| CallError::argument(0, "has a quote that is not closed"))?;
        } else if first.is_ascii_alphabetic() {
            (token, layout) = layout.split_at(layout.find(|next| next != first).unwrap_or(layout.len()));
            let unknown = || {
                CallError::argument(0, "has letters that are no field of a date, and not in single quotes")
                    .detail(token)
            };
            out.push_str(&field(token, time, &civil).ok_or_else(unknown)?);
        } else {
            out.push(first);
            layout = &layout[first.len_utf8()..];
        }
    }
    Ok(out)
}

/// Copies what follows an opening quote, and returns the text after it. Two quotes stand for one.
fn quoted<'a>(mut rest: &'a str, out: &mut String) -> Option<&'a str> {
    if let Some(after) = rest.strip_prefix('\'') {
        out.push('\'');
        return Some(after);
    }
    loop {
        let (literal, after) = rest.split_once('\'')?;
        out.push_str(literal);
        let Some(after) = after.strip_prefix('\'') else { return Some(after) };
        out.push('\'');
        if after.is_empty() {
            return Some(after);
        }
        rest = after;
    }
}

fn field(token: &str, time: Timestamp, civil: &Civil) -> Option<String> {
    let number = |number: i64| format!("{number:00$}", token.len());
    let name = |name: &str| (if token.len() == 3 { &name[..3] } else { name }).to_owned();
    Some(match token {
        "YY" => number(civil.year % 100),
        "YYYY" => number(civil.year),
        "M" | "MM" => number(civil.month),
        "MMM" | "MMMM" => name(MONTHS[civil.month as usize - 1]),
        "D" | "DD" => number(civil.day),
        "EEE" | "EEEE" => name(WEEKDAYS[civil.weekday as usize]),
        "h" | "hh" => number(civil.hour),
        "H" | "HH" => number((civil.hour + 11) % 12 + 1),
        "AA" => (if civil.hour < 12 { "AM" } else { "PM" }).to_owned(),
        "aa" => (if civil.hour < 12 { "am" } else { "pm" }).to_owned(),
        "m" | "mm" => number(civil.minute),
        "s" | "ss" => number(civil.second),
        "Z" if time.offset_minutes == 0 => "Z".to_owned(),
        "ZZZ" if time.offset_minutes == 0 => "UTC".to_owned(),
        "ZZZ" | "ZZZZ" => time.offset(""),
        "Z" | "ZZZZZ" => time.offset(":"),
        _ => return None,
    })
}
