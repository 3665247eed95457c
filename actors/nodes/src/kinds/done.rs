//! What a `depends_on` has to wait for when it names a whole block or module instance.

use nigari_host::internal::requirements;
use nigari_model::{Owner, Span, Symbol};
use nigari_runtime::{NodeId, NodeList, Waiting};
use nigari_values::{Flags, Marks, Provenance, Referent, Value};
use rustc_hash::FxHashSet;

use super::{dependencies, provider};
use crate::{Answer, Family, Frame, Pass, Question};

/// The answer to [`Question::Done`]. Its parts are unions, which cost nothing until they are walked.
#[derive(Clone, Default)]
pub struct Done {
    flags: Flags,
    /// The resource instances in it.
    instances: Provenance,
    /// What those require, and so need not be listed again.
    implied: Provenance,
    /// What its modules were given, whether or not a resource uses it.
    given: Provenance,
    /// What a value derives from, or what blocks with no instances would have required.
    passed_on: Provenance,
}

/// In the provenance of a module as a whole, rather than of one of its outputs. It names a node to ask
/// for [`Question::Done`], which only a `depends_on` does.
struct WholeModule(NodeId);

pub fn whole_module(node: NodeId) -> Marks {
    Provenance::of(WholeModule(node)).into()
}

impl Done {
    pub(super) fn of_value(value: &Value) -> Done {
        Done::passing_on(value.deep_marks())
    }

    pub(crate) fn is_same(&self, other: &Done) -> bool {
        let Done { flags, instances, implied, given, passed_on } = self;
        let others = [&other.instances, &other.implied, &other.given, &other.passed_on];
        *flags == other.flags
            && [instances, implied, given, passed_on]
                .iter()
                .zip(others)
                .all(|(one, other)| one.is_identical(other))
    }

    fn passing_on(marks: Marks) -> Done {
        Done { flags: marks.tracking().flags, passed_on: marks.provenance, ..Done::default() }
    }

    fn of(answer: &Answer) -> Done {
        match answer {
            Answer::Done(done) => Done::clone(done),
            Answer::Nothing => Done::default(),
            other => Done::of_value(&other.value()),
        }
    }

    fn union(parts: &[Done]) -> Done {
        let all = |part: fn(&Done) -> &Provenance| parts.iter().map(part).cloned().collect();
        Done {
            flags: parts.iter().fold(Flags::NONE, |flags, part| flags | part.flags),
            instances: all(|it| &it.instances),
            implied: all(|it| &it.implied),
            given: all(|it| &it.given),
            passed_on: all(|it| &it.passed_on),
        }
    }

    /// All that it stands for, with the resources of each whole module that it leads to.
    pub(super) fn awaited(self, span: Span, pass: &mut Pass<'_>) -> Marks {
        let (mut marks, mut unvisited, mut seen) = (Marks::NONE, vec![self], FxHashSet::default());
        while let Some(Done { flags, instances, implied, given, passed_on }) = unvisited.pop() {
            let modules = [&passed_on, &given].into_iter().flat_map(Provenance::origins::<WholeModule>);
            let modules = modules.filter(|module| seen.insert(module.0));
            unvisited.extend(modules.filter_map(|module| ask(module.0, span, pass).ok()));
            marks.add(&Marks { flags, provenance: instances });
            marks.provenance.add(&passed_on);
            marks.provenance.add(&given.without(&implied));
        }
        marks
    }
}

pub fn ask(node: NodeId, span: Span, pass: &mut Pass<'_>) -> Result<Done, Waiting> {
    pass.ask(node, Question::Done, span).map(Done::of)
}

fn gather(nodes: &NodeList, question: Question, pass: &mut Pass<'_>) -> Result<Done, Waiting> {
    Ok(Done::union(&pass.reads.gather(nodes, question)?.map(Done::of).collect::<Vec<_>>()))
}

pub fn of_module(frame: &Frame, pass: &mut Pass<'_>) -> Result<Done, Waiting> {
    let blocks = |kind| if frame.is_replaced { NodeList::default() } else { frame.nodes(kind) };
    let resources = gather(&blocks(Owner::Resource), Question::Done, pass);
    let calls = gather(&blocks(Owner::Call), Question::Done, pass);
    let variables = gather(&frame.nodes(Owner::Variable), Question::Value, pass);
    let mut given = dependencies::inherited(frame, pass);
    let variables = variables?;
    given.add(&frame.marks);
    given.add(&Marks { flags: variables.flags, provenance: variables.passed_on });
    Ok(Done::union(&[
        resources?,
        calls?,
        Done { flags: given.flags, given: given.provenance, ..Done::default() },
    ]))
}

pub fn of_block(frame: &Frame, block: Owner, family: &Family, pass: &mut Pass<'_>) -> Result<Done, Waiting> {
    if family.nodes.is_empty() {
        return passed_on(frame, block, family, pass);
    }
    if let Owner::Call(_) = block {
        return gather(&family.nodes, Question::Done, pass);
    }
    let (mut flags, mut implied) = (Flags::NONE, Vec::new());
    for answer in pass.reads.gather(&family.nodes, Question::Value)? {
        flags |= answer.value().deep_flags() & Flags::ERROR;
        if let Answer::Instance(instance) = answer {
            implied.push(requirements(instance).clone());
        }
    }
    let implied = implied.into_iter().collect();
    Ok(Done { flags, instances: family.origins(), implied, ..Done::default() })
}

/// A target with no instances passes on all that they could have required, as whole blocks.
pub fn passed_on(frame: &Frame, block: Owner, family: &Family, pass: &mut Pass<'_>) -> Result<Done, Waiting> {
    let mut marks = dependencies::holding(frame, block, pass);
    marks.add(&family.marks);
    marks.add(&frame.marks);
    if let Owner::Resource(index) = block {
        marks.add(&provider::of_any_instance(frame, index, pass).unwrap_or_default());
    }
    let mut parts = vec![Done::passing_on(marks)];
    let module = frame.module();
    for reference in module.references(block) {
        if reference.is_depends_on || module.leads_back(block, reference.symbol) {
            continue;
        }
        let question = match (reference.symbol, &reference.output) {
            (Symbol::Variable(_) | Symbol::Local(_), _) => Question::Value,
            (Symbol::Call(_), Some(output)) => Question::Column(output.clone()),
            _ => Question::Done,
        };
        parts.extend(pass.ask(frame.node(reference.symbol.into()), question, reference.span).map(Done::of));
    }
    pass.ready().map(|()| Done::union(&parts))
}
