//! The plan document.

use std::io::{self, Write};

use nigari_changes::{Action, ActionReason, OutputDecision};
use nigari_model::version::OPENTOFU;
use nigari_values::Value;
use serde::Serialize;

use crate::against::Earlier;
use crate::modules::Unknowns;
use crate::writer::Json;
use crate::{Check, Configuration, Listed};

/// All that the plan document is made from. Each list is in the order in which it is written.
pub struct Plan<'a, R, D> {
    pub directory: Option<&'a str>,
    pub stack: Option<&'a str>,
    /// `None` for a summary.
    pub resources: Option<&'a [R]>,
    /// `None` if the evaluation could not begin.
    pub configuration: Option<&'a Configuration>,
    /// `None` with no state.
    pub drift: Option<&'a [R]>,
    pub outputs: Vec<OutputDecision>,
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
        let Lists { changes, planned, deferred, earlier } = Lists::of(self.resources.unwrap_or_default());
        let mut json = Json::default();
        json.raw("{");
        if let Some(directory) = self.directory {
            json.key("directory").string(directory);
        }
        if let Some(stack) = self.stack {
            json.key("stack").string(stack);
        }
        json.key("format_version").string("1.2").release().key("planned_values").raw("{\"outputs\":{");
        for (name, value) in self.new_outputs() {
            json.key(name).planned_output(value).drain_if_full(out)?;
        }
        json.raw("}");
        if self.resources.is_some() {
            json.root_module(&planned, Unknowns::LeftOut, threads, out)?;
        }
        json.raw("}");
        if self.resources.is_some() {
            json.key("resource_changes").changes(&changes, false, threads, out)?;
            json.key("deferred_changes").changes(&deferred, true, threads, out)?;
            if let Some(drift) = self.drift {
                json.key("resource_drift").changes(&Vec::from_iter(drift), false, threads, out)?;
            }
        }
        json.key("output_changes").raw("{");
        for output in &self.outputs {
            json.key(&output.name).output_change(output).drain_if_full(out)?;
        }
        json.raw("}");
        let modules = self.configuration.map(Configuration::modules).unwrap_or_default();
        if let (Some(configuration), Some(_)) = (self.configuration, self.resources) {
            json.variables(configuration, out)?;
            self.prior_state(&earlier, &mut json, threads, out)?;
            json.configuration(&modules, threads, out)?;
            json.relevant_attributes(
                configuration,
                &modules,
                changes
                    .iter()
                    .map(|it| it.view())
                    .filter(|it| it.action != Action::NoOp)
                    .map(|it| it.address),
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

    fn new_outputs(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.outputs.iter().filter_map(|output| Some((&output.name, output.after.as_ref()?)))
    }

    /// What is settled before any change is made: the stored objects, the data sources that were read, and the
    /// known outputs, or else the stored ones.
    fn prior_state(
        &self,
        earlier: &[Earlier<'_, R>],
        json: &mut Json,
        threads: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        json.key("prior_state")
            .raw("{\"format_version\":\"1.0\"")
            .release()
            .raw(",\"values\":{\"outputs\":{");
        for output in &self.outputs {
            let value = output.after.as_ref().filter(|it| it.is_wholly_known()).or(output.before.as_ref());
            if let Some(value) = value.filter(|value| !value.is_null()) {
                json.key(&output.name).planned_output(value).drain_if_full(out)?;
            }
        }
        json.raw("}").root_module(&Vec::from_iter(earlier), Unknowns::Null, threads, out)?;
        json.raw("}}");
        Ok(())
    }
}

/// The entries of each part of the document.
struct Lists<'a, R> {
    changes: Vec<&'a R>,
    planned: Vec<&'a R>,
    deferred: Vec<&'a R>,
    earlier: Vec<Earlier<'a, R>>,
}

impl<'a, R: Listed> Lists<'a, R> {
    fn of(all: &'a [R]) -> Lists<'a, R> {
        let mut lists =
            Lists { changes: Vec::new(), planned: Vec::new(), deferred: Vec::new(), earlier: Vec::new() };
        for listed in all {
            let instance = listed.view();
            let (is_placeholder, is_deferred) =
                (instance.address.is_placeholder(), instance.deferral().is_some());
            // A data source in a check is read now, and again in apply.
            let is_read =
                !is_placeholder && (instance.was_read || instance.reason == Some(ActionReason::InCheck));
            if is_read || instance.decision.is_some_and(|it| it.prior.is_some()) {
                lists.earlier.push(Earlier(listed));
            }
            if is_placeholder || is_deferred {
                lists.deferred.push(listed);
            }
            // A rule over the changes must not pass for want of a key, so a placeholder is among them.
            if is_placeholder || !(is_deferred || instance.was_read) {
                lists.changes.push(listed);
                if !matches!(instance.action, Action::Delete | Action::Forget) {
                    lists.planned.push(listed);
                }
            }
        }
        lists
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

    use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode, Sources};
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
                span: None,
                is_open: false,
                was_read: self.mode() == ResourceMode::Data,
                has_failed: false,
                document: None,
                needs: Vec::new(),
                schema_version: None,
                reason: None,
                action: Action::Create,
                decision: None,
                prior: None,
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
            drift: None,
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
