//! The configurations of resources that a plugin has accepted, kept between runs so that it need not be started.

use std::collections::BTreeMap;
use std::sync::Mutex;

use nigari_values::Flags;
use prost::Message;
use sha2::{Digest, Sha256};

use crate::cache::Entry;
use crate::calls::Body;
use crate::lock;
use crate::protocol::Diagnostic;
use crate::schema::BlockKind;

/// Past this many, only those of the latest run are kept.
const MOST: usize = 20_000;

#[derive(Clone, PartialEq, Message)]
struct Saved {
    #[prost(message, repeated, tag = "1")]
    verdicts: Vec<Verdict>,
}

#[derive(Clone, PartialEq, Message)]
struct Verdict {
    #[prost(bytes = "vec", tag = "1")]
    key: Vec<u8>,
    #[prost(message, repeated, tag = "2")]
    warnings: Vec<Diagnostic>,
}

type ByKey = BTreeMap<Vec<u8>, Vec<Diagnostic>>;

/// A refusal is never kept, nor is anything of a configuration that holds a secret.
pub struct Verdicts {
    entry: Entry,
    saved: ByKey,
    used: Mutex<ByKey>,
}

impl Verdicts {
    pub fn read(entry: Entry) -> Verdicts {
        let saved = entry.read().and_then(|bytes| Saved::decode(bytes).ok()).unwrap_or_default();
        let saved = saved.verdicts.into_iter().map(|it| (it.key, it.warnings)).collect();
        Verdicts { entry, saved, used: Mutex::default() }
    }

    /// `None` for what is not kept. A provider's own configuration often names files, which may come and go.
    pub fn key(kind: BlockKind<'_>, body: &Body) -> Option<Vec<u8>> {
        let is_secret = |part: &nigari_values::Value| !part.is_null() && part.has(Flags::LANGUAGE);
        let (kind, mut unvisited) = (kind?, vec![&body.config]);
        while let Some(part) = unvisited.pop() {
            if is_secret(part) {
                return None;
            }
            unvisited.extend(
                part.elements().filter(|_| part.deep_flags().has(Flags::LANGUAGE)).unwrap_or_default(),
            );
        }
        let config = body.encoded(&body.config).ok()?.msgpack;
        Some(Sha256::new_with_prefix(format!("{kind:?}")).chain_update(config).finalize().to_vec())
    }

    /// The warnings with which it was accepted.
    pub fn recall(&self, key: &[u8]) -> Option<Vec<Diagnostic>> {
        let warnings = self.saved.get(key)?;
        self.keep(key.into(), warnings);
        Some(warnings.clone())
    }

    pub fn keep(&self, key: Vec<u8>, said: &[Diagnostic]) {
        if said.iter().all(|it| it.severity == Diagnostic::WARNING) {
            lock(&self.used).insert(key, said.into());
        }
    }

    pub fn write(&self) {
        let mut all = std::mem::take(&mut *lock(&self.used));
        if all.keys().all(|key| self.saved.contains_key(key)) {
            return;
        }
        if all.len() + self.saved.len() <= MOST {
            all.extend(self.saved.clone());
        }
        let verdicts = all.into_iter().take(MOST).map(|(key, warnings)| Verdict { key, warnings }).collect();
        self.entry.write(&[&Saved { verdicts }.encode_to_vec()]);
    }
}
