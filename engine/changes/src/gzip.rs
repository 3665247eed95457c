//! Other compressors give other bytes for the same content, which is no reason to change anything.

use std::io::Read;

use base64::Engine as _;
use flate2::read::MultiGzDecoder;
use nigari_model::{Limit, Limits};
use nigari_values::{Flags, Type, Value};

/// How any gzip data starts in Base64, and how that of `base64gzip` does: with no time and no system.
const ANY_HEADER: &str = "H4sI";
const OWN_HEADER: &str = "H4sIAAAAAAAA/";

/// `new`, with each result of `base64gzip` replaced by a text in `stored` that has the same content.
/// In apply such a result has no mark, and is told by its header.
pub fn with_stored_gzip(new: &Value, stored: &Value, is_apply: bool) -> Value {
    if !is_apply && !new.deep_flags().has(Flags::GZIP_OF_EXACT) {
        return new.clone();
    }
    if let Some(text) = new.as_str() {
        let most_bytes = Limits::default().get(Limit::ValueSize);
        let is_ours = new.has(Flags::GZIP_OF_EXACT) || text.starts_with(OWN_HEADER);
        let same =
            is_ours.then(|| content(text, most_bytes)).flatten().and_then(|content| find(stored, &content));
        let Some(same) = same else { return new.clone() };
        return same.clone().with_marks(new.marks().clone()).unflagged(Flags::UNSETTLED);
    }
    let changed = new.map_elements(|at, part| {
        // The elements of a sequence may have shifted, so all of it is searched.
        let beside = stored.part(&new.step_to(at)).filter(|_| new.as_entries().is_some());
        with_stored_gzip(part, beside.unwrap_or(stored), is_apply)
    });
    match (changed.ty(), changed.elements()) {
        (Type::Set(element), Some(members)) if !changed.same(new) => {
            Value::set((*element).clone(), members.to_vec()).marked(&new.deep_marks())
        }
        _ => changed,
    }
}

fn find<'a>(stored: &'a Value, wanted: &[u8]) -> Option<&'a Value> {
    match stored.as_str() {
        Some(text) if text.starts_with(ANY_HEADER) => {
            (content(text, wanted.len() as u64 + 1)? == wanted).then_some(stored)
        }
        _ => stored.elements()?.iter().find_map(|part| find(part, wanted)),
    }
}

fn content(text: &str, most_bytes: u64) -> Option<Vec<u8>> {
    let (compressed, mut bytes) = (base64::engine::general_purpose::STANDARD.decode(text).ok()?, Vec::new());
    MultiGzDecoder::new(&*compressed).take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
