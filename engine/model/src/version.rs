//! Versions and version constraints.

use std::cmp::Ordering;
use std::fmt;

/// The release of OpenTofu that nigari tells providers it is.
pub const LANGUAGE_VERSION: &str = "1.11.5";

/// The newest series of each tool whose language nigari knows, as a major and a minor number.
pub const OPENTOFU: [u64; 2] = [1, 12];
pub const TERRAFORM: [u64; 2] = [1, 15];

/// Numbers with dots between them, then an optional `-prerelease` and `+build`. The build never counts.
#[derive(Clone, Debug)]
pub struct Version {
    /// As many as were written; the rest count as zero.
    numbers: Vec<u64>,
    prerelease: String,
    build: String,
}

impl Version {
    pub fn parse(text: &str) -> Option<Version> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = text.split_once('+').map_or((text, None), |(text, build)| (text, Some(build)));
        let digits_end = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
        let (numbers, rest) = text.split_at(digits_end);
        let prerelease = (!rest.is_empty()).then(|| rest.strip_prefix('-').unwrap_or(rest));
        if !prerelease.into_iter().chain(build).flat_map(|text| text.split('.')).all(is_identifier) {
            return None;
        }
        Some(Version {
            numbers: numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?,
            prerelease: prerelease.unwrap_or_default().into(),
            build: build.unwrap_or_default().into(),
        })
    }

    pub fn is_prerelease(&self) -> bool {
        !self.prerelease.is_empty()
    }

    fn number(&self, position: usize) -> u64 {
        self.numbers.get(position).copied().unwrap_or(0)
    }

    fn compare_numbers(&self, other: &Version) -> Ordering {
        let positions = 0..self.numbers.len().max(other.numbers.len());
        positions.clone().map(|at| self.number(at)).cmp(positions.map(|at| other.number(at)))
    }

    /// The parts of the prerelease in a form that sorts numbers by value and before words.
    fn prerelease_parts(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|part| part.parse().map_err(|_| part))
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '~'))
}

impl Ord for Version {
    fn cmp(&self, other: &Version) -> Ordering {
        self.compare_numbers(other)
            .then_with(|| other.is_prerelease().cmp(&self.is_prerelease()))
            .then_with(|| self.prerelease_parts().cmp(other.prerelease_parts()))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Version) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.number(0))?;
        (1..self.numbers.len().max(3)).try_for_each(|at| write!(out, ".{}", self.number(at)))?;
        let suffixes = [('-', &self.prerelease), ('+', &self.build)];
        let mut written = suffixes.into_iter().filter(|(_, text)| !text.is_empty());
        written.try_for_each(|(sign, text)| write!(out, "{sign}{text}"))
    }
}

/// Conditions with commas between them, such as `>= 1.2, != 1.4.0`, all of which must hold.
#[derive(Clone, Debug)]
pub struct Constraint(Vec<(Operator, Version)>);

#[derive(Clone, Copy, Debug)]
enum Operator {
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
    /// `~>`: only the last number that is written may grow.
    Pessimistic,
}

/// Each condition is held against every other.
const MAX_CONDITIONS: usize = 256;

/// A symbol comes before any that it starts with.
const OPERATORS: [(&str, Operator); 8] = [
    ("~>", Operator::Pessimistic),
    (">=", Operator::GreaterOrEqual),
    ("<=", Operator::LessOrEqual),
    ("!=", Operator::NotEqual),
    (">", Operator::Greater),
    ("<", Operator::Less),
    ("=", Operator::Equal),
    ("", Operator::Equal),
];

impl Constraint {
    /// As a lock file has it: each condition once, from the lowest version up, with the numbers filled in.
    pub fn in_normal_form(&self) -> String {
        let written = |(operator, version): &(Operator, Version)| match operator {
            Operator::Greater => (0, format!("> {version}")),
            Operator::GreaterOrEqual => (1, format!(">= {version}")),
            Operator::Equal => (2, version.to_string()),
            Operator::Pessimistic if version.numbers.len() > 2 => (3, format!("~> {version}")),
            Operator::Pessimistic => (4, format!("~> {}.{}", version.number(0), version.number(1))),
            Operator::LessOrEqual => (5, format!("<= {version}")),
            Operator::Less => (6, format!("< {version}")),
            Operator::NotEqual => (7, format!("!= {version}")),
        };
        let conditions: std::collections::BTreeSet<_> =
            self.0.iter().map(|it| (&it.1, written(it))).collect();
        conditions.into_iter().map(|(_, (_, text))| text).collect::<Vec<_>>().join(", ")
    }

    pub fn parse(text: &str) -> Option<Constraint> {
        let condition = |text: &str| {
            let split = |&(symbol, operator)| Some((operator, text.trim().strip_prefix(symbol)?));
            let (operator, bound) = OPERATORS.iter().find_map(split)?;
            Some((operator, Version::parse(bound.trim_start())?))
        };
        let conditions: Vec<_> = text.split(',').map(condition).collect::<Option<_>>()?;
        (conditions.len() <= MAX_CONDITIONS).then_some(Constraint(conditions))
    }

    /// A range holds a prerelease only if its bound is a prerelease of the same version.
    pub fn allows(&self, version: &Version) -> bool {
        self.0.iter().all(|(operator, bound)| {
            let in_reach =
                !version.is_prerelease() || bound.is_prerelease() && version.compare_numbers(bound).is_eq();
            match operator {
                Operator::Equal => version == bound,
                Operator::NotEqual => version != bound,
                Operator::Greater => in_reach && version > bound,
                Operator::GreaterOrEqual => in_reach && version >= bound,
                Operator::Less => in_reach && version < bound,
                Operator::LessOrEqual => in_reach && version <= bound,
                Operator::Pessimistic => {
                    let last = bound.numbers.len() - 1;
                    let keeps_start = last < version.numbers.len().max(3)
                        && (0..last).all(|at| version.number(at) == bound.number(at));
                    in_reach
                        && keeps_start
                        && version >= bound
                        && version.is_prerelease() == bound.is_prerelease()
                }
            }
        })
    }

    /// Whether it allows any release in a series.
    pub fn allows_series(&self, series: [u64; 2]) -> bool {
        self.candidates(series).any(|it| it.numbers.starts_with(&series) && self.allows(&it))
    }

    /// Whether it allows any release of a later series.
    pub fn allows_after(&self, [major, minor]: [u64; 2]) -> bool {
        let next = [major, minor + 1];
        self.candidates(next).any(|it| it.numbers[..2] >= next[..] && self.allows(&it))
    }

    /// The releases among which is the first that it allows from `series` on.
    fn candidates(&self, [major, minor]: [u64; 2]) -> impl Iterator<Item = Version> {
        let around = |(_, bound): &(Operator, Version)| {
            let [major, minor, patch] = [0, 1, 2].map(|at| bound.number(at));
            [[major, minor, patch], [major, minor, patch.saturating_add(1)]]
        };
        let all = self.0.iter().flat_map(around).chain([[major, minor, 0]]);
        all.map(|numbers| Version {
            numbers: numbers.into(),
            prerelease: String::new(),
            build: String::new(),
        })
    }

    pub fn names_prerelease(&self) -> bool {
        self.0.iter().any(|(_, bound)| bound.is_prerelease())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn versions_sort_by_number_with_prereleases_first() {
        let rising =
            ["0.9", "1.0.0-2", "1.0.0-10", "1.0.0-rc", "1.0.0-rc.1", "1", "1.0.0.1", "1.2.0", "v1.10"];
        assert!(rising.windows(2).all(|pair| version(pair[0]) < version(pair[1])));
        assert_eq!(version("1.2+a"), version("1.2.0+b"));
        assert_eq!(version("v1.02beta+x").to_string(), "1.2.0-beta+x");
    }

    #[test]
    fn malformed_text_is_refused() {
        for text in
            ["", "x", "1.", "1..2", "1.x", "1.0-", "1.0+", "=> 1", ">= 1 < 2", "1,", "99999999999999999999"]
        {
            assert!(Constraint::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_series_is_allowed_exactly_if_one_of_its_releases_is() {
        let operators = OPERATORS.map(|(symbol, _)| symbol);
        let bounds = ["1", "1.11", "1.12", "1.12.0", "1.12.3", "1.13", "1.13.1", "2"];
        let conditions: Vec<_> =
            operators.iter().flat_map(|operator| bounds.map(|bound| format!("{operator}{bound}"))).collect();
        let releases = |series: &[&str]| -> Vec<Version> {
            series.iter().flat_map(|it| (0..6).map(move |patch| version(&format!("{it}.{patch}")))).collect()
        };
        let (within, later) = (releases(&["1.12"]), releases(&["1.13", "1.14", "2.0", "2.1"]));
        for text in conditions.iter().flat_map(|a| conditions.iter().map(move |b| format!("{a},{b}"))) {
            let constraint = Constraint::parse(&text).unwrap();
            let allows_any = |releases: &[Version]| releases.iter().any(|it| constraint.allows(it));
            assert_eq!(constraint.allows_series([1, 12]), allows_any(&within), "{text}");
            assert_eq!(constraint.allows_after([1, 12]), allows_any(&later), "{text}");
        }
    }

    #[test]
    fn constraints_allow_what_they_say() {
        for (constraint, allowed, refused) in [
            ("1.2", "1.2.0", "1.2.1"),
            ("!= 1.2", "1.2.1", "1.2.0"),
            (">1,<=2", "2.0.0", "1.0.0"),
            ("~> 1.2", "1.9.0", "2.0.0"),
            ("~> 1.2.3", "1.2.9", "1.3.0"),
            ("~> 1", "2.0.0", "0.9.0"),
            (">= 1.0", "2.0.0", "2.0.0-rc1"),
            (">= 2.0.0-rc1", "2.0.0-rc2", "2.1.0-rc2"),
        ] {
            let parsed = Constraint::parse(constraint).unwrap();
            assert!(parsed.allows(&version(allowed)) && !parsed.allows(&version(refused)), "{constraint}");
        }
    }
}
