//! Short texts that a file repeats, allocated once.

use std::hash::BuildHasher;

use arcstr::ArcStr;
use rustc_hash::FxBuildHasher;

const LONGEST: usize = 40;
const MOST_SLOTS: usize = 1024;
const BYTES_PER_SLOT: usize = 16;

/// The last word seen for each hash. A miss costs only the allocation that was due anyway.
#[derive(Default)]
pub struct Words(Box<[Option<ArcStr>]>);

impl Words {
    /// Sized for this much text. A short text repeats too little to gain by any.
    pub fn for_text(bytes: usize) -> Words {
        match bytes / BYTES_PER_SLOT {
            ..16 => Words::default(),
            slots => Words(vec![None; slots.min(MOST_SLOTS).next_power_of_two()].into()),
        }
    }

    pub fn get(&mut self, word: &str) -> ArcStr {
        if word.len() > LONGEST || self.0.is_empty() {
            return word.into();
        }
        let position = FxBuildHasher.hash_one(word.as_bytes()) as usize & (self.0.len() - 1);
        match &mut self.0[position] {
            Some(known) if known == word => known.clone(),
            slot => slot.insert(word.into()).clone(),
        }
    }
}
