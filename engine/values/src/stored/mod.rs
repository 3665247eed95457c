//! A value in a form that can be kept and read back, with its types, unknowns and marks.
//!
//! The form is two flat lists, so that no reader recurses however deep the value is, and it needs no format that
//! describes itself. Every change to it that an earlier release could not read takes a new [`VERSION`].

mod read;
mod write;

use serde::{Deserialize, Serialize};

use crate::Flags;

const VERSION: u32 = 1;

/// A value as serde sees it. It holds nothing that is ephemeral, unless it is made by [`Stored::transient`].
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    version: Version,
    /// Each names only earlier ones, by position.
    types: Vec<StoredType>,
    /// A collection follows its elements, so the whole value is last.
    parts: Vec<Part>,
}

/// It is written first and checked as it is read, so a later form is refused for its version and not its content.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Version, String> {
        match version {
            VERSION => Ok(Version(version)),
            _ => Err(format!(
                "the value is stored in version {version} of its form, but only {VERSION} is known"
            )),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredType {
    Any,
    String,
    Number,
    Bool,
    List(usize),
    Set(usize),
    Map(usize),
    Tuple(Vec<usize>),
    Object(Vec<(String, usize)>),
}

#[derive(Serialize, Deserialize)]
struct Part(Content, Vec<Mark>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Content {
    Null(usize),
    Unknown(usize, Option<Box<Range>>),
    Bool(bool),
    Number(String, u32),
    String(String),
    List { element: usize, length: usize },
    Set { element: usize, length: usize },
    Map { element: usize, keys: Vec<String> },
    Tuple { length: usize },
    Object { keys: Vec<String> },
}

/// A [`Refinement`](crate::Refinement). A bound is a number's text, its precision, and whether it is inclusive.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    not_null: bool,
    prefix: Option<String>,
    lower: Option<(String, u32, bool)>,
    upper: Option<(String, u32, bool)>,
    min_length: usize,
    max_length: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Sensitive,
    Ephemeral,
    Hidden,
    Open,
    AsWritten,
    Reworked,
    GzipOfExact,
    Unseen,
    Unified,
    Incomplete,
}

/// All flags but those that mean something only within one evaluation.
const MARKS: [(Mark, Flags); 10] = [
    (Mark::Sensitive, Flags::SENSITIVE),
    (Mark::Ephemeral, Flags::EPHEMERAL),
    (Mark::Hidden, Flags::HIDDEN),
    (Mark::Open, Flags::OPEN),
    (Mark::AsWritten, Flags::AS_WRITTEN),
    (Mark::Reworked, Flags::REWORKED),
    (Mark::GzipOfExact, Flags::GZIP_OF_EXACT),
    (Mark::Unseen, Flags::UNSEEN),
    (Mark::Unified, Flags::UNIFIED),
    (Mark::Incomplete, Flags::INCOMPLETE),
];

#[test]
fn every_flag_is_stored_or_is_left_out_on_purpose() {
    assert_eq!(MARKS.iter().map(|(_, flag)| *flag).collect::<Flags>(), Flags::all() - Flags::TRACKING);
}
