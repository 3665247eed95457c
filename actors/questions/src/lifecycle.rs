//! What a host needs in order to destroy an instance, which may have left the configuration.

use nigari_host::internal::{ProvisionerRecord, locate};
use nigari_host::{Evaluated, Provisioner};
use nigari_model::{ResourceAddress, When};
use nigari_nodes::navigate::Attempt;
use nigari_nodes::{Pass, departed};
use nigari_values::Value;

use crate::asking::with_problems;

pub fn prevent_destroy(address: &ResourceAddress, pass: &mut Pass<'_>) -> Attempt<Evaluated<Option<bool>>> {
    let setting = departed::prevent_destroy(address, pass)?;
    Ok(with_problems(setting, pass, &pass.loaded.sources))
}

pub fn provisioners(
    address: &ResourceAddress,
    when: When,
    this: &Value,
    pass: &mut Pass<'_>,
) -> Attempt<Evaluated<Vec<Provisioner>>> {
    let provisioners = departed::in_block(address, pass, |block, scope| {
        let found = scope.frame.module().provisioners(block, when, this, scope).into_iter();
        let record = |provisioner: nigari_model::Provisioner| ProvisionerRecord {
            type_name: provisioner.type_name.to_string(),
            config: provisioner.config.into(),
            connection: provisioner.connection.into(),
            continues_on_failure: provisioner.continues_on_failure,
            location: locate(&scope.pass.loaded.sources, provisioner.span),
        };
        found.map(record).map(Into::into).collect()
    })?;
    Ok(with_problems(provisioners, pass, &pass.loaded.sources))
}
