//! The `checks` of a plan: each block that has rules, with its instances.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nigari_model::{CheckStatus, InstanceKey, ModuleAddress, Outline, ResourceAddress, ResourceMode};

use crate::configuration::Modules;
use crate::writer::Json;

/// How the rules of one variable, output, resource instance or `check` block ended.
#[derive(Clone, Debug)]
pub struct Check {
    pub address: String,
    pub module: ModuleAddress,
    /// Inside its module and without a key: `var.x`, `output.y`, `check.c`, `data.a.b`.
    pub name: String,
    pub key: InstanceKey,
    pub status: CheckStatus,
    pub messages: Vec<String>,
}

/// The names of a module's declarations that have rules.
fn with_rules(outline: &Outline) -> Vec<String> {
    let variables = outline.variables.iter().filter(|it| it.has_rules).map(|it| format!("var.{}", it.name));
    let outputs = outline.output_names.iter().zip(&outline.outputs).filter(|(_, it)| it.has_rules);
    let resources = outline.resources.iter().filter(|it| it.has_conditions);
    variables
        .chain(outputs.map(|(name, _)| format!("output.{name}")))
        .chain(resources.map(|it| {
            ResourceAddress::new(ModuleAddress::root(), it.mode, &it.type_name, &it.name).to_string()
        }))
        .chain(outline.checks.iter().map(|it| format!("check.{}", it.name)))
        .collect()
}

impl Json {
    /// A block with no instances has passed, if it is sure to have none.
    pub fn checks(
        &mut self,
        checks: &[&Check],
        modules: &Modules<'_>,
        is_complete: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let with_rules =
            modules.values().map(|module| (&module.calls, with_rules(module.tree.module.outline())));
        let with_rules: Vec<_> = with_rules.collect();
        let declared = with_rules
            .iter()
            .flat_map(|(calls, names)| names.iter().map(|name| (Vec::clone(calls), &**name)));
        let mut blocks: BTreeMap<_, Vec<&Check>> = declared.map(|block| (block, Vec::new())).collect();
        let with_none = if is_complete { CheckStatus::Pass } else { CheckStatus::Unknown };
        for check in checks {
            let calls = check.module.steps().map(|(call, _)| call).collect();
            blocks.entry((calls, &check.name)).or_default().push(check);
        }
        self.key("checks").raw("[");
        for ((calls, name), instances) in blocks {
            let worst = instances.iter().map(|check| check.status).max().unwrap_or(with_none);
            self.comma().raw("{\"address\":").block_address(&calls, name).status(worst);
            self.key("instances").raw("[");
            for check in instances {
                self.comma().checked_instance(check).drain_if_full(out)?;
            }
            self.raw("]}");
        }
        self.raw("]");
        Ok(())
    }

    fn block_address(&mut self, calls: &[&str], name: &str) -> &mut Json {
        self.raw("{\"kind\":");
        match name.split('.').collect::<Vec<_>>()[..] {
            ["output", label] => self.string("output_value").key("name").string(label),
            [kind @ ("var" | "check"), label] => self.string(kind).key("name").string(label),
            [ref prefix @ .., type_name, label] => {
                let mode = match prefix {
                    ["data"] => ResourceMode::Data,
                    ["ephemeral"] => ResourceMode::Ephemeral,
                    _ => ResourceMode::Managed,
                };
                self.string("resource").resource_kind(mode, type_name).key("name").string(label)
            }
            _ => self.string(name),
        };
        let module: String = calls.iter().flat_map(|call| ["module.", call, "."]).collect();
        if let Some(module) = module.strip_suffix('.') {
            self.key("module").string(module);
        }
        self.key("to_display").string(&(module + name)).raw("}")
    }

    fn checked_instance(&mut self, check: &Check) -> &mut Json {
        self.raw("{\"address\":{\"to_display\":").string(&check.address);
        if !check.module.is_root() {
            self.raw(",\"module\":\"").escaped_display(&check.module).raw("\"");
        }
        self.instance_key(",\"instance_key\":", &check.key).raw("}").status(check.status);
        if !check.messages.is_empty() {
            self.key("problems").raw("[");
            for message in &check.messages {
                self.comma().raw("{\"message\":").string(message).raw("}");
            }
            self.raw("]");
        }
        self.raw("}")
    }

    fn status(&mut self, status: CheckStatus) -> &mut Json {
        self.key("status").string(match status {
            CheckStatus::Pass => "pass",
            CheckStatus::Fail => "fail",
            CheckStatus::Error => "error",
            _ => "unknown",
        })
    }
}
