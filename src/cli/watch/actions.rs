//! What the last edit has changed in a plan against a state: what is now to be done, where that is something else.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nigari::{Change, Changes, ResourceAddress, ResourceInstance};

use crate::cli::changes::write_change;
use crate::cli::text::{Palette, Plain, Role};

/// By address and deposed key. An object that passes between an instance and the leftovers comes once.
pub struct Actions<'a>(BTreeMap<(&'a ResourceAddress, Option<&'a str>), Now>);

enum Now {
    Changes(Change),
    /// A data source that needs no action.
    IsRead,
    IsUnlisted,
}

impl<'a> Actions<'a> {
    /// When all is destroyed, instances are only read, and the plan lists none.
    pub fn new(changes: &'a Changes, lists_instances: bool) -> Actions<'a> {
        let slot = |change: &'a Change| (change.address(), change.deposed());
        let mut all =
            BTreeMap::from_iter(changes.former_leftovers().iter().map(|it| (slot(it), Now::IsUnlisted)));
        if lists_instances {
            let now = |it: &ResourceInstance| it.change().map_or(Now::IsRead, Now::Changes);
            all.extend(changes.removed().iter().map(|address| ((address, None), Now::IsUnlisted)));
            all.extend(changes.instances().iter().map(|it| ((it.address(), None), now(it))));
        }
        all.extend(changes.leftovers().iter().map(|it| (slot(it), Now::Changes(it.clone()))));
        Actions(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn write(&self, out: &mut impl Write, palette: Palette) -> io::Result<()> {
        for ((address, _), now) in &self.0 {
            let mut note = |text| {
                let name = address.to_string();
                writeln!(
                    out,
                    "    {}  {}",
                    palette.paint(Role::Name, Plain(&name)),
                    palette.paint(Role::Faint, text)
                )
            };
            match now {
                Now::IsRead => note("(read)")?,
                Now::IsUnlisted => note("(no longer in the plan)")?,
                Now::Changes(change) => write_change(out, change, palette)?,
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
