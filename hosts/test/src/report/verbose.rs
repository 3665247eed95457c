//! A run's plan or state. Unlike the documents of `plan --json`, these leave secrets out: they go into CI's logs.

use std::io::{self, Write};

use nigari_api::internal::without_json_secrets;
use nigari_api::{Action, Outcome, Plan, ResourceAddress, ResourceInstance, ResourceMode, Value};
use nigari_text::{Difference, Palette, Plain, Role, write_attributes};
use serde_json::{Map, Value as Json, json};

const INDENT: usize = 6;

pub fn write_text(out: &mut impl Write, plan: &Plan, is_applied: bool, palette: Palette) -> io::Result<()> {
    let heading =
        |out: &mut dyn Write, text: String| writeln!(out, "    {}", palette.paint(Role::Name, Plain(&text)));
    if is_applied {
        for (instance, value) in stored(plan) {
            heading(out, instance.address().to_string())?;
            write_attributes(out, value.entries().filter(|(_, it)| !it.is_null()), INDENT, palette)?;
        }
    }
    for change in plan.changes().iter().filter(|it| !is_applied && it.action() != Action::NoOp) {
        let actions = if change.is_undecided() { &["undecided"][..] } else { change.action().names() };
        heading(out, format!("{}: {}", change.address(), actions.join(", then ")))?;
        let (before, after) = change.shown();
        let [before, after] = [before, after].map(|side| side.unwrap_or_else(Value::null));
        Difference::new(palette).indent(INDENT).without_nulls().write_attributes(out, &before, &after)?;
    }
    if !plan.outputs().is_empty() {
        heading(out, "Outputs".into())?;
        write_attributes(
            out,
            plan.outputs().iter().map(|(name, it)| (name.as_str(), it.clone())),
            INDENT,
            palette,
        )?;
    }
    Ok(())
}

fn stored(plan: &Plan) -> impl Iterator<Item = (&ResourceInstance, Value)> {
    plan.resources()
        .iter()
        .filter(|it| it.outcome() == Outcome::Resolved)
        .filter_map(|it| Some((it, it.shown()?)))
}

/// `after`, `after_unknown` and `after_sensitive`, with null for each secret.
pub fn masked(value: &Value) -> io::Result<Json> {
    let mut text = Vec::new();
    value.write_json(&mut text)?;
    // The reader refuses what nests very deep.
    let mut json = serde_json::from_slice(&text)
        .unwrap_or(json!({"after": null, "after_unknown": true, "after_sensitive": false}));
    hide_in_strings(&mut json);
    Ok(json)
}

fn hide_in_strings(json: &mut Json) {
    match json {
        Json::String(text) => *text = without_json_secrets(text).into_owned(),
        Json::Array(elements) => elements.iter_mut().for_each(hide_in_strings),
        Json::Object(entries) => entries.values_mut().for_each(hide_in_strings),
        _ => {}
    }
}

fn identity(address: &ResourceAddress, provider: &str) -> Json {
    let mode = match address.mode() {
        ResourceMode::Managed => "managed",
        ResourceMode::Data => "data",
        _ => "ephemeral",
    };
    let (type_name, name) = (address.type_name(), address.name());
    json!({"address": address.to_string(), "mode": mode, "type": type_name, "name": name, "provider_name": provider})
}

pub fn plan(plan: &Plan) -> io::Result<Json> {
    let change = |action: Action, before: Option<Value>, after: Option<Value>| {
        let [before, after] = [before, after].map(|side| masked(&side.unwrap_or_else(Value::null)));
        let (before, after) = (before?, after?);
        io::Result::Ok(json!({
            "actions": action.names(), "before": before["after"], "before_sensitive": before["after_sensitive"],
            "after": after["after"], "after_unknown": after["after_unknown"], "after_sensitive": after["after_sensitive"],
        }))
    };
    let (mut resources, mut outputs) = (Vec::new(), Map::new());
    for it in plan.changes() {
        let (mut entry, (before, after)) = (identity(it.address(), it.provider_source()), it.shown());
        entry["change"] = change(it.action(), before, after)?;
        resources.push(entry);
    }
    for it in plan.output_changes() {
        let side = |value: Option<Value>| {
            value.map(|value| if it.is_sensitive() { value.sensitive() } else { value })
        };
        outputs.insert(it.name().into(), change(it.action(), side(it.before()), side(it.after()))?);
    }
    Ok(json!({"format_version": "1.2", "resource_changes": resources, "output_changes": outputs}))
}

pub fn state(plan: &Plan) -> io::Result<Json> {
    let (mut root, mut outputs) = (json!({}), Map::new());
    for (instance, value) in stored(plan) {
        let (mut entry, value) =
            (identity(instance.address(), instance.provider().provider().source()), masked(&value)?);
        (entry["values"], entry["sensitive_values"]) =
            (value["after"].clone(), value["after_sensitive"].clone());
        let modules =
            Vec::from_iter(std::iter::successors(Some(instance.address().module()), |it| it.parent()));
        let module = modules.iter().rev().skip(1).fold(&mut root, |outer, it| child(outer, it.to_string()));
        push(&mut module["resources"], entry);
    }
    for (name, value) in plan.outputs() {
        outputs.insert(
            name.clone(),
            json!({"sensitive": value.is_sensitive(), "value": masked(value)?["after"]}),
        );
    }
    Ok(json!({"format_version": "1.0", "values": {"outputs": outputs, "root_module": root}}))
}

/// Instances come sorted, so a module that is already there is the last.
fn child(outer: &mut Json, address: String) -> &mut Json {
    let children = &mut outer["child_modules"];
    if children.as_array().and_then(|it| it.last()).is_none_or(|last| last["address"] != address) {
        push(children, json!({"address": address}));
    }
    let count = children.as_array().map_or(1, Vec::len);
    &mut children[count - 1]
}

fn push(list: &mut Json, item: Json) {
    match list.as_array_mut() {
        Some(items) => items.push(item),
        None => *list = json!([item]),
    }
}
