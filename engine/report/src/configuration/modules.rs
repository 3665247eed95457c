//! `configuration`: each module's blocks, once for each call however many instances that has.

use std::io::{self, Write};

use nigari_model::{BoundCall, Owner, ResourceMode, without_url_credentials};

use super::providers::ProviderKeys;
use super::{Module, Modules};
use crate::writer::Json;

struct Writing<'a> {
    modules: &'a Modules<'a>,
    keys: ProviderKeys<'a>,
    threads: usize,
}

impl Json {
    pub fn configuration(
        &mut self,
        modules: &Modules<'_>,
        threads: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Some(root) = modules.values().next() else { return Ok(()) };
        let writing = Writing { modules, keys: ProviderKeys::of(modules), threads };
        self.key("configuration").raw("{").provider_configurations(&writing.keys).key("root_module");
        self.module(root, &writing, out)?;
        self.raw("}");
        Ok(())
    }

    fn module(&mut self, module: &Module<'_>, writing: &Writing<'_>, out: &mut dyn Write) -> io::Result<()> {
        let outline = module.tree.module.outline();
        self.raw("{");
        let mut section = |json: &mut Json, (key, brackets): (&str, [&str; 2]), count, item: &Item<'_>| {
            if count > 0 {
                json.key(key).raw(brackets[0]).in_parts(count, writing.threads, out, |part, json, out| {
                    part.into_iter().try_for_each(|at| {
                        item(json.raw(if at == 0 { "" } else { "," }), at as u32);
                        json.drain_if_full(out)
                    })
                })?;
                json.raw(brackets[1]);
            }
            io::Result::Ok(())
        };
        section(self, ("outputs", ["{", "}"]), outline.outputs.len(), &|json, at| json.output(module, at))?;
        let resource = |json: &mut Json, at| json.resource(module, at, &writing.keys);
        section(self, ("resources", ["[", "]"]), outline.resources.len(), &resource)?;
        let variable = |json: &mut Json, at: u32| json.declared_variable(&outline.variables[at as usize]);
        section(self, ("variables", ["{", "}"]), outline.variables.len(), &variable)?;
        if !outline.calls.is_empty() {
            self.key("module_calls").raw("{");
            (0..outline.calls.len() as u32).try_for_each(|at| self.call(module, at, writing, out))?;
            self.raw("}");
        }
        self.raw("}").drain_if_full(out)
    }

    fn output(&mut self, module: &Module<'_>, at: u32) {
        let (outline, written) = (module.tree.module.outline(), module.described(Owner::Output(at)));
        let declared = &outline.outputs[at as usize];
        self.string(&outline.output_names[at as usize]).raw(":{");
        self.flag("sensitive", declared.sensitive).flag("ephemeral", declared.is_ephemeral);
        if let Some(value) = written.body.argument("value") {
            self.key("expression").expression(value);
        }
        let description = written.body.argument("description").and_then(|it| it.constant.as_ref()?.as_str());
        self.depends_on(&written.depends_on).text("description", description);
        self.text("deprecated", declared.deprecated.as_deref()).raw("}");
    }

    fn resource(&mut self, module: &Module<'_>, at: u32, keys: &ProviderKeys<'_>) {
        let (declared, owner) = (&module.tree.module.outline().resources[at as usize], Owner::Resource(at));
        let prefix = match declared.mode {
            ResourceMode::Data => "data.",
            ResourceMode::Ephemeral => "ephemeral.",
            _ => "",
        };
        self.raw("{\"address\":\"").raw(prefix).escaped(&declared.type_name).raw(".").escaped(&declared.name);
        self.raw("\"")
            .resource_kind(declared.mode, &declared.type_name)
            .raw(",\"name\":")
            .string(&declared.name);
        self.raw(",\"provider_config_key\":").string(&keys.of_resource(module, &declared.provider.name));
        let written = module.described(owner);
        if !written.provisioners.is_empty() {
            self.key("provisioners").raw("[");
            for (kind, body) in &written.provisioners {
                self.comma().raw("{\"type\":").string(kind).expressions(body).raw("}");
            }
            self.raw("]");
        }
        self.expressions(&written.body).schema_version(module.schema(owner).map(|schema| schema.version));
        self.repetition("count_expression", written.count.as_ref());
        self.repetition("for_each_expression", written.for_each.as_ref())
            .depends_on(&written.depends_on)
            .raw("}");
    }

    fn call(
        &mut self,
        module: &Module<'_>,
        at: u32,
        writing: &Writing<'_>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (tree, written) = (module.tree, module.described(Owner::Call(at)));
        let (source, version) = tree.evaluated_sources.get(&at).cloned().unzip();
        let (source, version) =
            (source.or(written.source.clone()), version.flatten().or(written.version.clone()));
        self.key(&tree.module.outline().calls[at as usize].name).raw("{");
        self.text("source", source.map(|it| without_url_credentials(&it)).as_deref());
        self.expressions(&written.body).repetition("count_expression", written.count.as_ref());
        self.repetition("for_each_expression", written.for_each.as_ref());
        self.text("version_constraint", version.as_deref()).depends_on(&written.depends_on);
        if let BoundCall::Loaded { child, .. } = &tree.calls[at as usize] {
            self.key("module").module(&writing.modules[&child.id], writing, out)?;
        }
        self.raw("}").drain_if_full(out)
    }
}

type Item<'a> = dyn Fn(&mut Json, u32) + Sync + 'a;
