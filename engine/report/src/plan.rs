//! The plan document.

use std::io::{self, Write};

use nigari_model::version::OPENTOFU;
use nigari_values::Value;
use serde::Serialize;

use crate::modules::Unknowns;
use crate::writer::Json;
use crate::{Check, Configuration, Listed, Reason};

/// All that the plan document is made from. Each list is in the order in which it is written.
pub struct Plan<'a, R, D> {
    pub directory: Option<&'a str>,
    pub stack: Option<&'a str>,
    /// `None` for a summary.
    pub resources: Option<&'a [R]>,
    /// `None` if the evaluation could not begin.
    pub configuration: Option<&'a Configuration>,
    pub outputs: Vec<(&'a str, &'a Value)>,
    pub checks: Vec<&'a Check>,
    pub diagnostics: &'a [D],
    pub instance_count: usize,
    pub placeholder_count: usize,
    pub has_errors: bool,
    pub is_complete: bool,
}

impl<R: Listed, D: Serialize> Plan<'_, R, D> {
    /// Writes one line, which is the same on any number of threads.
    pub fn write(&self, threads: usize, out: &mut dyn Write) -> io::Result<()> {
        let (mut changes, mut placeholders, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for listed in self.resources.unwrap_or_default() {
            match listed.view() {
                // A rule over the changes must not pass for want of a key.
                instance if instance.address.is_placeholder() => {
                    placeholders.push(listed);
                    changes.push(listed);
                }
                instance if instance.was_read => read.push(listed),
                // It is read now, and again in apply.
                instance if instance.reason == Some(Reason::InCheck) => {
                    read.push(listed);
                    changes.push(listed);
                }
                _ => changes.push(listed),
            }
        }
        let mut json = Json::default();
        json.raw("{");
        if let Some(directory) = self.directory {
            json.key("directory").string(directory);
        }
        if let Some(stack) = self.stack {
            json.key("stack").string(stack);
        }
        json.key("format_version").string("1.2").release().key("planned_values").raw("{\"outputs\":{");
        for (name, value) in &self.outputs {
            json.key(name).planned_output(value).drain_if_full(out)?;
        }
        json.raw("}");
        if self.resources.is_some() {
            json.root_module(&changes, Unknowns::LeftOut, threads, out)?;
        }
        json.raw("}");
        if self.resources.is_some() {
            json.key("resource_changes").changes(&changes, ["", ""], threads, out)?;
            let deferral = ["{\"reason\":\"instance_count_unknown\",\"resource_change\":", "}"];
            json.key("deferred_changes").changes(&placeholders, deferral, threads, out)?;
        }
        json.key("output_changes").raw("{");
        for (name, value) in &self.outputs {
            json.key(name).output_change(value).drain_if_full(out)?;
        }
        json.raw("}");
        let modules = self.configuration.map(Configuration::modules).unwrap_or_default();
        if let (Some(configuration), Some(_)) = (self.configuration, self.resources) {
            json.variables(configuration, out)?;
            self.prior_state(&read, &mut json, threads, out)?;
            json.configuration(&modules, threads, out)?;
            json.relevant_attributes(
                configuration,
                &modules,
                changes.iter().map(|it| it.view().address),
                out,
            )?;
        }
        json.checks(&self.checks, &modules, self.is_complete, out)?;
        json.key("diagnostics").raw("[");
        for diagnostic in self.diagnostics {
            json.comma().serialized(diagnostic)?.drain_if_full(out)?;
        }
        json.raw("]").key("instance_count").integer(self.instance_count);
        json.key("placeholder_count").integer(self.placeholder_count);
        json.key("complete").bool(self.is_complete).key("errored").bool(self.has_errors).raw("}\n").drain(out)
    }

    /// What is settled before any change is made: the data sources that were read, and the known outputs.
    fn prior_state(
        &self,
        read: &[&R],
        json: &mut Json,
        threads: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        json.key("prior_state")
            .raw("{\"format_version\":\"1.0\"")
            .release()
            .raw(",\"values\":{\"outputs\":{");
        for (name, value) in
            self.outputs.iter().filter(|(_, value)| value.is_wholly_known() && !value.is_null())
        {
            json.key(name).planned_output(value).drain_if_full(out)?;
        }
        json.raw("}").root_module(read, Unknowns::Null, threads, out)?;
        json.raw("}}");
        Ok(())
    }
}

impl Json {
    /// Readers of the format choose their rules by this, so it is the release whose format nigari writes.
    fn release(&mut self) -> &mut Json {
        self.key("terraform_version").display(format_args!("\"{}.{}.0\"", OPENTOFU[0], OPENTOFU[1]))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::sync::LazyLock;

    use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode, Sources, Span};
    use serde_json::Value as Tree;

    use super::*;
    use crate::Instance;

    impl Listed for ResourceAddress {
        fn view(&self) -> Instance<'_> {
            static SOURCES: LazyLock<Sources> = LazyLock::new(Sources::default);
            Instance {
                address: self,
                provider: self.type_name(),
                planned: const { &Value::NULL },
                sources: &SOURCES,
                span: Span::default(),
                is_open: false,
                was_read: self.mode() == ResourceMode::Data,
                has_failed: false,
                document: None,
                needs: Vec::new(),
                schema_version: None,
                reason: None,
            }
        }
    }

    fn random_address(random: &mut fastrand::Rng) -> ResourceAddress {
        let keys = [InstanceKey::None, 0.into(), "a\"\u{9b}".into(), InstanceKey::Unknown];
        let mut module = ModuleAddress::root();
        for _ in 0..random.usize(..4) {
            module = module.child(["m", "n"][random.usize(..2)], keys[random.usize(..4)].clone());
        }
        let mode = if random.u8(..8) == 0 { ResourceMode::Data } else { ResourceMode::Managed };
        ResourceAddress::new(module, mode, ["a", "b"][random.usize(..2)], "r").with_key(random.usize(..50))
    }

    fn written(resources: &[ResourceAddress], threads: usize) -> String {
        let plan = Plan::<_, ()> {
            directory: None,
            stack: None,
            resources: Some(resources),
            configuration: None,
            outputs: Vec::new(),
            checks: Vec::new(),
            diagnostics: &[],
            instance_count: 0,
            placeholder_count: 0,
            has_errors: false,
            is_complete: true,
        };
        let mut out = Vec::new();
        plan.write(threads, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    /// Each resource's module and address, in the order of a walk.
    fn walk(module: &Tree, found: &mut Vec<(String, String)>) {
        let address = |of: &Tree| of["address"].as_str().unwrap_or_default().to_owned();
        let each = |key: &str| module[key].as_array().into_iter().flatten();
        found.extend(each("resources").map(|resource| (address(module), address(resource))));
        for child in each("child_modules") {
            assert_eq!(
                address(child).parse::<ModuleAddress>().unwrap().parent().unwrap().to_string(),
                address(module)
            );
            walk(child, found);
        }
    }

    #[test]
    fn any_plan_lists_each_instance_in_its_module_alike_on_any_number_of_threads() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in (0..40).chain([5000]) {
            let addresses =
                Vec::from_iter(BTreeSet::from_iter((0..size).map(|_| random_address(&mut random))));
            let text = written(&addresses, 1);
            assert!([2, 3].into_iter().all(|threads| written(&addresses, threads) == text));

            let (plan, mut found) = (serde_json::from_str::<Tree>(&text).unwrap(), Vec::new());
            walk(&plan["planned_values"]["root_module"], &mut found);
            let changed = addresses.iter().filter(|it| it.is_placeholder() || !it.view().was_read);
            assert_eq!(found, Vec::from_iter(changed.map(|it| (it.module().to_string(), it.to_string()))));
            let count = |key: &str| plan[key].as_array().unwrap().len();
            let placeholders = addresses.iter().filter(|it| it.is_placeholder()).count();
            assert_eq!((count("resource_changes"), count("deferred_changes")), (found.len(), placeholders));
        }
    }
}
