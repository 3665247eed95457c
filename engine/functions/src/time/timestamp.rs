//! Instants with an offset from UTC, in the Gregorian calendar.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};

pub(super) const SECOND: i64 = 1_000_000_000;
const DAY_SECONDS: i64 = 86_400;

#[derive(Clone, Copy)]
pub(crate) struct Timestamp {
    /// Since 1970, in UTC.
    pub nanoseconds: i128,
    pub offset_minutes: i64,
}

/// The forms of RFC 3339 that OpenTofu's functions accept, from the strictest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Strict,
    /// Also an hour of one digit, a decimal comma, and an offset of a whole day.
    Lenient,
    /// Also any field of one digit, a date alone, and a space before a time that has no offset.
    Yaml,
}

/// What a clock and a calendar show at a timestamp's offset.
pub(super) struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    /// Sunday is zero.
    pub weekday: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

impl Timestamp {
    pub fn parse(text: &str, dialect: Dialect) -> Option<Timestamp> {
        let (is_strict, is_yaml) = (dialect == Dialect::Strict, dialect == Dialect::Yaml);
        let widths = |may_be_short| if may_be_short { 1..=2 } else { 2..=2 };
        let mut fields = Fields(text);
        let year = fields.number("", 4..=4, 0..=9999)?;
        let month = fields.number("-", widths(is_yaml), 1..=12)?;
        let day = fields.number(
            "-",
            widths(is_yaml),
            1..=days_before(year, month + 1) - days_before(year, month),
        )?;
        let mut seconds = (days_before(year, month) + day - 1) * DAY_SECONDS;
        let (mut fraction, mut offset_minutes) = (0, 0);
        if !(is_yaml && fields.0.is_empty()) {
            let is_spaced = is_yaml && fields.0.starts_with(' ');
            if is_spaced {
                fields.0 = fields.0.trim_start_matches(' ');
            } else if !(fields.eat("T") || (is_yaml && fields.eat("t"))) {
                return None;
            }
            seconds += fields.number("", widths(!is_strict), 0..=23)? * 3600;
            seconds += fields.number(":", widths(is_yaml), 0..=59)? * 60;
            seconds += fields.number(":", widths(is_yaml), 0..=59)?;
            if fields.eat(".") || (!is_strict && fields.eat(",")) {
                fraction = fields.fraction()?;
            }
            if !is_spaced && !fields.eat("Z") {
                offset_minutes = fields.offset(i64::from(!is_strict))?;
            }
        }
        let nanoseconds =
            i128::from(seconds - offset_minutes * 60) * i128::from(SECOND) + i128::from(fraction);
        fields.0.is_empty().then_some(Timestamp { nanoseconds, offset_minutes })
    }

    pub(super) fn civil(self) -> Civil {
        let seconds = self.nanoseconds.div_euclid(SECOND.into()) as i64 + self.offset_minutes * 60;
        let (days, seconds) = (seconds.div_euclid(DAY_SECONDS), seconds.rem_euclid(DAY_SECONDS));
        let estimate = 1970 + (days * 400).div_euclid(146_097);
        let year =
            (estimate..=estimate + 1).rfind(|&year| days_before(year, 1) <= days).unwrap_or(estimate - 1);
        let month = (1..=12).rfind(|&month| days_before(year, month) <= days).unwrap_or(1);
        let (day, weekday) = (days - days_before(year, month) + 1, (days + 4).rem_euclid(7));
        Civil {
            year,
            month,
            day,
            weekday,
            hour: seconds / 3600,
            minute: seconds / 60 % 60,
            second: seconds % 60,
        }
    }

    pub(super) fn offset(self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset_minutes < 0 { '-' } else { '+' }, self.offset_minutes.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Timestamp {
        let nanoseconds = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        Timestamp { nanoseconds, offset_minutes: 0 }
    }
}

/// RFC 3339, without the fraction of a second.
impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Civil { year, month, day, hour, minute, second, .. } = self.civil();
        let width = if year < 0 { 5 } else { 4 };
        write!(out, "{year:0width$}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")?;
        if self.offset_minutes == 0 { out.write_str("Z") } else { out.write_str(&self.offset(":")) }
    }
}

/// The days from 1970 to the first of a month, which may be the thirteenth.
fn days_before(year: i64, month: i64) -> i64 {
    // In a year that starts in March the leap day comes last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (month * 153 + 2) / 5 - 719_468
}

struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn digits(&mut self) -> &'a str {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        digits
    }

    fn number(
        &mut self,
        separator: &str,
        widths: RangeInclusive<usize>,
        values: RangeInclusive<i64>,
    ) -> Option<i64> {
        let digits = self.eat(separator).then(|| self.digits())?;
        digits.parse().ok().filter(|value| widths.contains(&digits.len()) && values.contains(value))
    }

    /// In nanoseconds.
    fn fraction(&mut self) -> Option<i64> {
        Some(self.digits())
            .filter(|digits| !digits.is_empty())
            .and_then(|digits| format!("{digits:0<9.9}").parse().ok())
    }

    fn offset(&mut self, slack: i64) -> Option<i64> {
        let (sign, factor) = if self.0.starts_with('-') { ("-", -1) } else { ("+", 1) };
        Some(
            factor
                * (self.number(sign, 2..=2, 0..=23 + slack)? * 60
                    + self.number(":", 2..=2, 0..=59 + slack)?),
        )
    }
}
