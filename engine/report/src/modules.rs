//! `planned_values.root_module`: the instances in the tree of their modules.

use std::io::{self, Write};

use nigari_model::ModuleAddress;
use nigari_values::{Flags, Value};

use crate::Listed;
use crate::resources::Block;
use crate::writer::Json;

/// What stands for an attribute that is not known. A state has every attribute.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unknowns {
    LeftOut,
    Null,
}

impl Json {
    /// Sorted instances come in the order of a walk down the tree.
    pub fn root_module(
        &mut self,
        sorted: &[&impl Listed],
        unknowns: Unknowns,
        threads: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.key("root_module").raw("{");
        self.in_parts(sorted.len(), threads, out, |part, json, out| {
            let mut block = Block::default();
            let mut last = sorted[..part.start].last().map(|before| before.view().address.module());
            for instance in sorted[part].iter().map(|instance| instance.view()) {
                let module = instance.address.module();
                json.between(last.replace(module), module);
                block.write_head(json, &instance, false);
                json.schema_version(instance.schema_version);
                if let Some(prior) = instance.prior {
                    json.flag("tainted", prior.is_tainted).text("deposed_key", prior.deposed.as_deref());
                }
                let value = instance.stored_value();
                if unknowns == Unknowns::Null && !instance.is_open && !value.is_wholly_known() {
                    let filled = value
                        .map_elements(|_, part| if part.is_known() { part.clone() } else { Value::NULL });
                    json.raw(",\"values\":").known(&filled, Flags::EPHEMERAL);
                } else if !value.is_null() {
                    json.raw(",\"values\":").known(value, Flags::EPHEMERAL);
                }
                json.raw(",\"sensitive_values\":").sensitive(value).raw("}").drain_if_full(out)?;
            }
            Ok(())
        })?;
        match sorted.last() {
            Some(last) => self.raw(&"]}".repeat(last.view().address.module().steps().len() + 1)),
            None => self.raw("}"),
        };
        Ok(())
    }

    /// What leads from the instance before, if there is one, to an instance in the module `to`.
    fn between(&mut self, from: Option<&ModuleAddress>, to: &ModuleAddress) {
        if from == Some(to) {
            self.raw(",");
            return;
        }
        let (left, entered) = (from.map(way_to).unwrap_or_default(), way_to(to));
        let shared = left.iter().zip(&entered).take_while(|(a, b)| a == b).count();
        let mut is_among_children = shared < left.len();
        match from {
            Some(_) if is_among_children => self.raw(&"]}".repeat(left.len() - shared)).raw(","),
            Some(_) => self.raw("],"),
            None => self,
        };
        for child in &entered[shared..] {
            if !std::mem::take(&mut is_among_children) {
                self.raw("\"child_modules\":[");
            }
            self.raw("{\"address\":\"").escaped_display(child).raw("\",");
        }
        self.raw("\"resources\":[");
    }
}

/// The modules below the root, down to this one.
fn way_to(module: &ModuleAddress) -> Vec<&ModuleAddress> {
    let upwards = std::iter::successors(Some(module), |module| module.parent());
    let mut way: Vec<_> = upwards.filter(|module| !module.is_root()).collect();
    way.reverse();
    way
}
