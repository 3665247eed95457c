//! Go to definition, and find references.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Location;
use nigari_api::language::{Declaration, Mention};

use super::runs;
use crate::file::{File, Role};
use crate::project::{Link, Snapshot, Superseded};

/// The arguments of a `module` block that set no variable.
const META_ARGUMENTS: [&str; 5] = ["source", "version", "count", "for_each", "depends_on"];

enum Symbol {
    /// An address in the module of a folder.
    Declared(PathBuf, String),
    /// A name that some bytes of the same file bring into scope.
    Bound(Range<usize>),
    Module(PathBuf),
    /// The address of a `run` in the same test file.
    Run(String),
}

pub async fn definition(
    byte: usize,
    file: &Arc<File>,
    snapshot: &Snapshot,
) -> Result<Vec<Location>, Superseded> {
    Ok(symbol(byte, file, snapshot).await?.map(|it| declarations(&it, file, snapshot)).unwrap_or_default())
}

pub async fn references(
    byte: usize,
    with_declaration: bool,
    file: &Arc<File>,
    snapshot: &Snapshot,
) -> Result<Vec<Location>, Superseded> {
    let Some(symbol) = symbol(byte, file, snapshot).await? else { return Ok(Vec::new()) };
    let mut found = if with_declaration { declarations(&symbol, file, snapshot) } else { Vec::new() };
    let (folder, address) = match &symbol {
        Symbol::Bound(binder) => {
            let uses = mentions(std::slice::from_ref(file), |it| {
                (it.binder().as_ref() == Some(binder)).then(|| it.bytes())
            });
            return Ok([found, uses].concat());
        }
        Symbol::Run(run) => {
            let uses =
                mentions(std::slice::from_ref(file), |it| (it.address() == Some(run)).then(|| it.bytes()));
            return Ok([found, uses].concat());
        }
        Symbol::Declared(folder, address) => (folder, Some(address.as_str())),
        Symbol::Module(folder) => (folder, None),
    };
    // Once this is answered, the variable files have been read.
    let links = snapshot.links(&[folder]).await?;
    if address.is_some() {
        let files = [snapshot.module_files(folder), snapshot.variable_files(folder)].concat();
        found.extend(mentions(&files, |it| (it.address() == address).then(|| it.bytes())));
        for test in snapshot.test_files(folder) {
            let is_own =
                |it: &Mention| runs::module_in_test(it.bytes().start, &test, folder).as_ref() == Some(folder);
            let place = |it: &Mention| (it.address() == address && is_own(it)).then(|| it.bytes());
            found.extend(mentions(std::slice::from_ref(&test), place));
        }
    }
    let links = Vec::from_iter(links.iter().filter(|link| link.callee == *folder));
    for caller in BTreeSet::from_iter(links.iter().map(|link| &link.caller)) {
        let calls = Vec::from_iter(
            links.iter().filter(|it| it.caller == *caller).map(|it| format!("module.{}", it.call)),
        );
        found.extend(in_caller(address, &calls, || snapshot.module_files(caller)));
    }
    Ok(found)
}

/// Where these calls set a variable, read an output or, with no address, name the module.
fn in_caller(
    address: Option<&str>,
    calls: &[String],
    files: impl FnOnce() -> Vec<Arc<File>>,
) -> Vec<Location> {
    let is_call = |address: &str| calls.iter().any(|call| call == address);
    let wanted = match address.and_then(|address| address.split_once('.')) {
        None => "source",
        Some(("var", name)) => name,
        Some(("output", name)) => {
            let output =
                |it: &Mention| it.attribute().filter(|(read, _)| *read == name).map(|(_, bytes)| bytes);
            return mentions(&files(), |it| output(it).filter(|_| it.address().is_some_and(is_call)));
        }
        Some(_) => return Vec::new(),
    };
    let mut found = Vec::new();
    for file in files() {
        let blocks = file.document().declarations().iter().filter(|it| is_call(it.address()));
        let arguments = blocks.flat_map(Declaration::arguments).filter(|(name, ..)| *name == wanted);
        found.extend(arguments.map(|(_, bytes, _)| file.locate(bytes)));
    }
    found
}

fn mentions(files: &[Arc<File>], place: impl Fn(&Mention) -> Option<Range<usize>>) -> Vec<Location> {
    let mut found = Vec::new();
    for file in files {
        found.extend(file.document().mentions().iter().filter_map(&place).map(|bytes| file.locate(bytes)));
    }
    found
}

fn declarations(symbol: &Symbol, file: &File, snapshot: &Snapshot) -> Vec<Location> {
    match symbol {
        Symbol::Bound(binder) => vec![file.locate(binder.clone())],
        Symbol::Run(run) => Vec::from_iter(runs::named(run, file).map(|run| file.locate(run.name_bytes()))),
        Symbol::Module(folder) => {
            let files = snapshot.module_files(folder);
            let main = files.iter().find(|file| file.name().starts_with("main.")).or(files.first());
            Vec::from_iter(main.map(|file| file.locate(0..0)))
        }
        // There are several where an override file has one.
        Symbol::Declared(folder, address) => {
            let mut found = Vec::new();
            for file in snapshot.module_files(folder) {
                let declared = file.document().declarations().iter().filter(|it| it.address() == address);
                found.extend(declared.map(|it| file.locate(it.name_bytes())));
            }
            found
        }
    }
}

/// What a place names, in this module or in one that it calls.
enum Named<'a> {
    Here(&'a str),
    Bound(Range<usize>),
    /// The address of a call or a run, and one in its module; with none, the module itself.
    Inside(&'a str, Option<String>),
}

async fn symbol(byte: usize, file: &File, snapshot: &Snapshot) -> Result<Option<Symbol>, Superseded> {
    // A cursor that is drawn as a bar may stand just after the word.
    let Some(named) = named_at(byte, file).or_else(|| named_at(byte.checked_sub(1)?, file)) else {
        return Ok(None);
    };
    let here = |address: &str| match runs::named(address, file) {
        Some(_) => Some(Symbol::Run(address.into())),
        None => Some(Symbol::Declared(runs::module_at(byte, file, snapshot)?, address.into())),
    };
    let (call, address) = match named {
        Named::Here(address) => return Ok(here(address)),
        Named::Bound(binder) => return Ok(Some(Symbol::Bound(binder))),
        Named::Inside(call, address) => (call, address),
    };
    let inside = match (runs::named(call, file), runs::module_at(byte, file, snapshot)) {
        (Some(run), _) => runs::module_of(run, file, snapshot.module_of(file)),
        (None, Some(folder)) => callee(&folder, call, snapshot).await?,
        (None, None) => None,
    };
    Ok(match (inside, address) {
        (Some(callee), Some(address)) => Some(Symbol::Declared(callee, address)),
        (Some(callee), None) => Some(Symbol::Module(callee)),
        // The call is all that is known of a module that is not installed.
        (None, _) => here(call),
    })
}

async fn callee(folder: &Path, call: &str, snapshot: &Snapshot) -> Result<Option<PathBuf>, Superseded> {
    let is_call = |link: &Link| link.caller == folder && call.strip_prefix("module.") == Some(&link.call);
    Ok(snapshot.links(&[]).await?.into_iter().find(is_call).map(|link| link.callee))
}

fn named_at(byte: usize, file: &File) -> Option<Named<'_>> {
    let is_call = |address: &&str| {
        address.starts_with("module.") || file.role() == Role::Test && address.starts_with("run.")
    };
    let in_mention = |mention: &'_ Mention| {
        let is_in_attribute = mention.attribute().is_some_and(|(_, bytes)| bytes.contains(&byte));
        mention.bytes().contains(&byte)
            || is_in_attribute
            || mention.binder().is_some_and(|it| it.contains(&byte))
    };
    let mentions = file.document().mentions().iter();
    if let Some(mention) = mentions.rev().find(|it| in_mention(it)) {
        return match (mention.address(), mention.attribute()) {
            (Some(call), Some((output, bytes))) if is_call(&call) && bytes.contains(&byte) => {
                Some(Named::Inside(call, Some(format!("output.{output}"))))
            }
            (Some(address), _) => Some(Named::Here(address)),
            (None, _) => mention.binder().map(Named::Bound),
        };
    }
    for declaration in file.document().declarations() {
        let address = declaration.address();
        let is_block = !address.starts_with("local.") && declaration.header_bytes().contains(&byte);
        if is_block || declaration.name_bytes().contains(&byte) {
            return Some(Named::Here(address));
        }
        for (name, bytes, value) in declaration.arguments().filter(|_| is_call(&address)) {
            if name == "source" && (bytes.start..value.bytes().end).contains(&byte) {
                return Some(Named::Inside(address, None));
            }
            if bytes.contains(&byte) && !META_ARGUMENTS.contains(&name) {
                return Some(Named::Inside(address, Some(format!("var.{name}"))));
            }
        }
    }
    None
}
