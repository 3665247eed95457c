//! The root variables as they were given.

use std::collections::BTreeMap;

use nigari_model::Given;
use nigari_nodes::Loaded;
use nigari_values::Flags;

pub fn of(loaded: &Loaded) -> BTreeMap<String, nigari_host::Value> {
    let variables = (0..).zip(&loaded.root.outline().variables).zip(&loaded.inputs);
    let declared = variables.filter_map(|((index, variable), given)| {
        let value = match given {
            Given::Value(value, _) if !value.has(Flags::ERROR) => {
                loaded.root.module().with_defaults(index, value)
            }
            Given::Nothing => variable.default.clone()?,
            _ => return None,
        };
        let mut flags = Flags::NONE;
        flags.set(Flags::SENSITIVE, variable.is_declared_sensitive);
        flags.set(Flags::EPHEMERAL, variable.is_ephemeral);
        Some((variable.name.clone(), value.flagged(flags)))
    });
    let all = declared.chain(loaded.undeclared.iter().cloned());
    all.map(|(name, value)| (name.to_string(), value.into())).collect()
}
