//! Keeps secrets out of what people read.
//!
//! `names` says which names give a secret away. `scan` finds the secrets that source text spells out, and
//! `masks` keeps those out of snippets. `texts` finds known secrets again in a message, and `urls` the
//! credentials in an address. `json_text` hides the same names where JSON is shown as a string. `spelled` finds the
//! text that gives a secret away by itself, and `keys` remembers the instance keys that do.

mod json_text;
mod keys;
mod masks;
mod names;
mod scan;
mod spelled;
mod texts;
mod urls;

pub use json_text::{has_json_secrets, without_json_secrets};
pub use keys::HiddenKeys;
pub use masks::Masks;
pub use names::{
    hidden, names_secret, with_named_parts_hidden, with_named_secrets_hidden, with_payload_hidden,
};
pub use spelled::with_spelled_secrets_hidden;
pub use texts::Secrets;
pub use urls::without_url_credentials;
