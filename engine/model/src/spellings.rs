//! Suggestions among many names, at a cost that does not grow with their number.

use nigari_values::ArcStr;

use crate::suggestion;

/// Up to this many names, all are compared.
const FEW: usize = 256;

/// Of more, this many on each side of where the misspelt name would stand.
const NEIGHBOURS: usize = 8;

/// Comparing costs the square of the length, and nobody types a name this long.
const LONGEST: usize = 128;

/// Names, sorted from each end. One slip leaves half of a name as it was, and so near to it in one order.
#[derive(Clone, Debug, Default)]
pub struct Spellings {
    forward: Vec<ArcStr>,
    /// Empty if there are few.
    backward: Vec<ArcStr>,
}

impl Spellings {
    pub fn new(names: impl IntoIterator<Item = ArcStr>) -> Spellings {
        let mut forward = Vec::from_iter(names);
        forward.sort_unstable();
        let mut backward = if forward.len() > FEW { forward.clone() } else { Vec::new() };
        backward.sort_unstable_by(|one, other| one.bytes().rev().cmp(other.bytes().rev()));
        Spellings { forward, backward }
    }

    /// As [`suggestion`] gives it.
    pub fn suggestion(&self, name: &str) -> String {
        suggestion(name, self.near(name))
    }

    /// The names that are worth comparing with `name`.
    pub fn near(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        fn around(names: &[ArcStr], is_before: impl Fn(&ArcStr) -> bool) -> &[ArcStr] {
            let at = names.partition_point(is_before);
            &names[at.saturating_sub(NEIGHBOURS)..names.len().min(at + NEIGHBOURS)]
        }
        let forward = match self.backward.is_empty() {
            true => &self.forward[..],
            false => around(&self.forward, |other| other.as_str() < name),
        };
        let backward = around(&self.backward, |other| other.bytes().rev().lt(name.bytes().rev()));
        forward.iter().chain(backward).map(ArcStr::as_str).filter(|other| other.len() <= LONGEST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_at_either_end_is_found_among_many_names() {
        let spellings = Spellings::new((0..5000).map(|at| format!("subnet_{at}_cidr").into()));
        for slip in ["usbnet_1234_cidr", "subnet_1234_cird"] {
            assert_eq!(spellings.suggestion(slip), " Did you mean \"subnet_1234_cidr\"?");
            assert!(spellings.near(slip).count() <= 4 * NEIGHBOURS);
        }
        assert_eq!(spellings.suggestion("something_else"), "");
    }

    #[test]
    fn few_names_are_all_compared() {
        let spellings = Spellings::new(["zone", "region"].map(ArcStr::from));
        assert_eq!(spellings.suggestion("xegiox"), " Did you mean \"region\"?");
    }
}
