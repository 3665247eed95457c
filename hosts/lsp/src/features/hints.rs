//! Inlay hints: the values of locals and outputs, and how many instances a block has.

use std::ops::Range;

use futures_util::future::try_join_all;
use lsp_types::{InlayHint, InlayHintLabel};
use nigari_api::language::Declaration;
use nigari_api::{InstanceKey, ModuleInstance};
use nigari_text::counted;

use super::values::{briefly, cases};
use crate::file::File;
use crate::project::{Instances, Snapshot, Superseded};

/// Of the module in each stack.
const MOST_INSTANCES: usize = 8;
/// Some editors ask for a whole file at once.
const MOST_HINTS: usize = 1000;

pub async fn within(
    bytes: Range<usize>,
    file: &File,
    snapshot: &Snapshot,
) -> Result<Vec<InlayHint>, Superseded> {
    let instances = &snapshot.instances(file, MOST_INSTANCES).await?;
    let placed = file.document().declarations().iter().filter_map(|it| Some((it, place(it, file)?)));
    let placed = placed.filter(|(_, place)| (bytes.start..=bytes.end).contains(place)).take(MOST_HINTS);
    let hints = Vec::from_iter(placed.map(|(declaration, place)| hint(declaration, place, file, instances)));
    Ok(try_join_all(hints).await?.into_iter().flatten().collect())
}

/// After the header of a repeated block, or after an expression that does not spell its value out.
fn place(declaration: &Declaration, file: &File) -> Option<usize> {
    let written = match declaration.address().split_once('.')?.0 {
        "local" => declaration.header_bytes(),
        "output" => declaration.value()?.bytes(),
        "provider" => return None,
        _ => return declaration.is_repeated().then(|| declaration.header_bytes().end),
    };
    let mentions = file.document().mentions();
    let next = mentions.get(mentions.partition_point(|it| it.bytes().start < written.start));
    let is_computed = next.is_some_and(|it| it.bytes().start < written.end)
        || file
            .text
            .slice(written.clone())
            .split('"')
            .step_by(2)
            .any(|code| code.contains(['(', '*', '+', '/', '%', '?']));
    is_computed.then_some(written.end)
}

async fn hint(
    declaration: &Declaration,
    place: usize,
    file: &File,
    instances: &Instances,
) -> Result<Option<InlayHint>, Superseded> {
    let label = match declaration.value() {
        _ if declaration.is_repeated() => count(declaration.address(), instances).await?,
        Some(value) => {
            let (cases, is_cut) = cases(value, instances, 1).await?;
            (!cases.is_empty())
                .then(|| format!("= {}", briefly(cases.iter().map(|it| it.sample.value()), is_cut)))
        }
        None => None,
    };
    Ok(label.map(|label| InlayHint {
        position: file.text.position(place),
        label: InlayHintLabel::String(label),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    }))
}

async fn count(block: &str, instances: &Instances) -> Result<Option<String>, Superseded> {
    let mut counts = Vec::new();
    for instance in &instances.all {
        counts.extend(count_in(block, &instance.module).await?);
    }
    let known = || counts.iter().flatten().copied();
    let text = match known().min().zip(known().max()) {
        None => return Ok((!counts.is_empty()).then(|| "instances not known".into())),
        Some((least, most)) if least == most => counted(most, "instance"),
        Some((least, most)) => format!("{least} to {most} instances"),
    };
    let each = if counts.len() > 1 { " each" } else { "" };
    let doubt = if counts.contains(&None) { ", or not known" } else { "" };
    Ok(Some(format!("{text}{each}{doubt}{}", if instances.is_cut { " …" } else { "" })))
}

/// Nothing if the block cannot be found, and `None` inside that if its keys are not known.
async fn count_in(block: &str, module: &ModuleInstance) -> Result<Option<Option<usize>>, Superseded> {
    let keys: Option<Vec<InstanceKey>> = match block.strip_prefix("module.") {
        Some(call) => Superseded::check(module.children_of(call).await)?.map(|all| {
            all.iter().filter_map(|child| Some(child.address().steps().next_back()?.1.clone())).collect()
        }),
        None => Superseded::check(module.resources_of(block).await)?
            .map(|all| all.iter().map(|it| it.key().clone()).collect()),
    };
    Ok(keys.map(|keys| (!keys.contains(&InstanceKey::Unknown)).then_some(keys.len())))
}
