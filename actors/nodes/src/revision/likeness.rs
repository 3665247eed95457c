//! Whether an answer that is worked out again can be told from the one before. In doubt, it can.

use std::sync::Arc;

use nigari_host::internal::{is_same_instance, is_same_provider};
use nigari_model::InstanceKeys;

use crate::{Answer, Family, FamilyKind, HostReply};

impl Answer {
    /// The answer that is to stand for this one and a later one, if no reader can tell them apart.
    pub fn unchanged(self, later: &Answer) -> Option<Answer> {
        // Only a block's own instances and the host's questions read its `each.value`.
        let is_superseded = matches!((&self, later), (Answer::Family(one), Answer::Family(other)) if !has_same_elements(&one.keys, &other.keys));
        self.is_same(later).then(|| if is_superseded { later.clone() } else { self })
    }

    fn is_same(&self, other: &Answer) -> bool {
        match (self, other) {
            (Answer::Value(one), Answer::Value(other)) => one.is_identical(other),
            (Answer::Instance(one), Answer::Instance(other)) => is_same_instance(one, other),
            (Answer::Family(one), Answer::Family(other)) => one.is_same(other),
            (Answer::Shared(one), Answer::Shared(other)) => {
                one.problems == other.problems && one.value.is_identical(&other.value)
            }
            (Answer::Done(one), Answer::Done(other)) => one.is_same(other),
            (Answer::Provider(one), Answer::Provider(other)) => is_same_provider(one, other),
            (Answer::Host(one), Answer::Host(other)) => match (&**one, &**other) {
                (HostReply::Schema(one), HostReply::Schema(other)) => {
                    one.as_ref().map(Arc::as_ptr) == other.as_ref().map(Arc::as_ptr)
                }
                (HostReply::Failed(one), HostReply::Failed(other)) => one == other,
                _ => false,
            },
            (Answer::Nothing, Answer::Nothing) => true,
            (Answer::Failed(one), Answer::Failed(other)) => one.is_identical(other),
            _ => false,
        }
    }
}

impl Family {
    /// Whether two expansions of one block make the same instances. Their origins follow from the rest.
    fn is_same(&self, other: &Family) -> bool {
        let Family { block: _, keys, marks, kind, nodes, doubt } = self;
        let has_same_kind = match (kind, &other.kind) {
            (FamilyKind::Resource { .. }, FamilyKind::Resource { .. })
            | (FamilyKind::Other, FamilyKind::Other) => true,
            (FamilyKind::Module { outputs: one, .. }, FamilyKind::Module { outputs: other, .. }) => {
                one == other
            }
            (FamilyKind::Disabled(one), FamilyKind::Disabled(other)) => one == other,
            (FamilyKind::Supplied(one), FamilyKind::Supplied(other)) => one.is_identical(other),
            _ => false,
        };
        has_same_kind
            && (nodes, doubt) == (&other.nodes, &other.doubt)
            && marks.is_identical(&other.marks)
            && are_same_keys(keys, &other.keys)
    }
}

fn are_same_keys(one: &InstanceKeys, other: &InstanceKeys) -> bool {
    match (one, other) {
        (InstanceKeys::One, InstanceKeys::One) | (InstanceKeys::Disabled, InstanceKeys::Disabled) => true,
        (InstanceKeys::Count(one), InstanceKeys::Count(other)) => one == other,
        (InstanceKeys::Each(one, _), InstanceKeys::Each(other, _)) => one == other,
        (InstanceKeys::Unknown(one), InstanceKeys::Unknown(other)) => one.is_identical(other),
        _ => false,
    }
}

fn has_same_elements(one: &InstanceKeys, other: &InstanceKeys) -> bool {
    let (InstanceKeys::Each(_, one), InstanceKeys::Each(_, other)) = (one, other) else { return true };
    one.iter().zip(other).all(|(one, other)| one.is_identical(other))
}
