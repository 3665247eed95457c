//! Reads `.terraform.lock.hcl`.

use std::io::ErrorKind;
use std::path::Path;

use nigari_hcl_parser::{Block, Expr, ExprKind, parse_body};
use nigari_model::ProviderSource;
use nigari_model::version::Version;

use super::stands_for;

pub const NAME: &str = ".terraform.lock.hcl";
const MAX_NESTING: usize = 16;

pub struct Locked {
    pub source: String,
    pub version: Version,
    pub hashes: Vec<String>,
}

/// `None` if there is no lock file, or it does not list the provider.
pub fn find(root: &Path, source: &str) -> Result<Option<Locked>, String> {
    let text = match std::fs::read_to_string(root.join(NAME)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| format!("{NAME} cannot be read: {error}."))?,
    };
    let parsed = parse_body(&text, MAX_NESTING);
    let blocks = parsed.body.blocks.iter().filter(|block| block.kind.text == "provider");
    let entries = blocks.map(entry).collect::<Option<Vec<_>>>().filter(|_| parsed.errors.is_empty());
    let mut entries = entries.ok_or_else(|| format!("{NAME} is not a valid lock file."))?;
    let exact = entries.iter().position(|entry| entry.source == source);
    let at = exact.or_else(|| entries.iter().position(|entry| stands_for(&entry.source, source)));
    Ok(at.map(|at| entries.swap_remove(at)))
}

fn entry(block: &Block) -> Option<Locked> {
    let [source] = block.labels.as_slice() else { return None };
    let argument = |name| block.body.attributes.iter().find(|it| it.name.text == name).map(|it| &it.value);
    let hashes = match argument("hashes").map(|hashes| &hashes.kind) {
        None => Vec::new(),
        Some(ExprKind::Tuple(hashes)) => hashes.iter().map(text).collect::<Option<_>>()?,
        Some(_) => return None,
    };
    let version = Version::parse(&text(argument("version")?)?)?;
    Some(Locked { source: ProviderSource::parse(&source.text)?.to_string(), version, hashes })
}

fn text(expr: &Expr) -> Option<String> {
    if let ExprKind::String(text) = &expr.kind { Some(text.to_string()) } else { None }
}
