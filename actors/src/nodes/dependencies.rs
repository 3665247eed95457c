//! `depends_on`: one barrier that all the instances of a block, or in a module, share.

use nigari_model::{Dependency, Owner, Span, Symbol};
use nigari_values::{Flags, Marks, Provenance, Referent, Value};

use crate::family::Family;
use crate::frame::Frame;
use crate::pass::Pass;
use crate::protocol::Question;
use crate::scope::requirements;

/// What holds back the instances of a block, once it is done.
pub fn holding(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Marks {
    let has_own = match block {
        Owner::Resource(index) => frame.outline().resources[index as usize].has_depends_on,
        Owner::Call(index) => frame.outline().calls[index as usize].has_depends_on,
        _ => false,
    };
    if has_own {
        marks_of(frame.node(block), Question::Barrier, Span::default(), pass)
    } else {
        inherited(frame, pass)
    }
}

pub fn inherited(frame: &Frame, pass: &mut Pass<'_>) -> Marks {
    frame.held_by.map_or(Marks::NONE, |call| marks_of(call, Question::Barrier, Span::default(), pass))
}

/// A block's answer to [`Question::Barrier`].
pub fn barrier(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Marks {
    let mut marks = named_by(frame, block, pass);
    marks.add(&inherited(frame, pass));
    marks
}

/// What a declaration's own `depends_on` names.
pub fn named_by(frame: &Frame, owner: Owner, pass: &mut Pass<'_>) -> Marks {
    let mut marks = Marks::NONE;
    for dependency in frame.module().depends_on(owner) {
        marks.add(&target(frame, dependency, pass).unwrap_or_default());
    }
    marks
}

/// The instances whose changes OpenTofu waits for before it reads a block. It goes by whole blocks: a
/// resource stands for all its instances and nothing else, and a module also for what is passed to it.
pub fn before_reading(frame: &Frame, reader: Owner, pass: &mut Pass<'_>) -> Provenance {
    let mut awaited = inherited(frame, pass).provenance;
    for dependency in frame.module().depends_on(reader) {
        let (symbol, span) = (dependency.reference.symbol, dependency.reference.span);
        if let Symbol::Resource(index) = symbol {
            let family = pass.instances(frame, Owner::Resource(index), span);
            awaited.add(&family.map(|family| family.origins()).unwrap_or_default());
            continue;
        }
        awaited.add(&target(frame, dependency, pass).unwrap_or_default().provenance);
        if matches!(symbol, Symbol::Call(_))
            && !frame.module().leads_back(reader, symbol)
            && let Some(family) = pass.instances(frame, symbol.into(), span)
            // The instances share their arguments' expressions, so one of them tells what those read.
            && let Some(child) = family.frames().first()
        {
            for variable in (0..child.outline().variables.len() as u32).map(Owner::Variable) {
                awaited.add(&marks_of(child.node(variable), Question::Value, span, pass).provenance);
            }
        }
    }
    awaited
}

fn target(frame: &Frame, dependency: &Dependency, pass: &mut Pass<'_>) -> Option<Marks> {
    let (block, span) = (Owner::from(dependency.reference.symbol), dependency.reference.span);
    let output = dependency.reference.attribute.as_ref();
    match dependency.reference.symbol {
        Symbol::Variable(_) | Symbol::Local(_) => {
            return Some(marks_of(frame.node(block), Question::Value, span, pass));
        }
        _ if dependency.key.is_none() && output.is_none() => {
            return Some(marks_of(frame.node(block), Question::Done, span, pass));
        }
        _ => {}
    }
    let family = pass.instances(frame, block, span)?;
    let key = dependency.key.as_ref().map(|key| family.key_of(key)).unwrap_or_default();
    let Some(position) = family.position(&key) else { return Some(passed_on(frame, block, &family, pass)) };
    let (node, question) = match family.frames().get(position) {
        Some(child) => match output.and_then(|name| child.outline().output_names.position(name)) {
            Some(output) => (child.node(Owner::Output(output as u32)), Question::Value),
            None => (child.id(), Question::Done),
        },
        None => (family.nodes()[position], Question::Value),
    };
    Some(marks_of(node, question, span, pass))
}

/// A block's answer to [`Question::Done`].
pub fn done(frame: &Frame, block: Owner, family: &Family, pass: &mut Pass<'_>) -> Option<Marks> {
    if family.nodes().is_empty() {
        return Some(passed_on(frame, block, family, pass));
    }
    let nodes = family.nodes().iter().copied();
    if let Owner::Call(_) = block {
        return Some(requirements(&pass.gather(nodes, Question::Done)?));
    }
    let has_failed =
        pass.gather(nodes, Question::Value)?.iter().any(|value| value.deep_flags().has(Flags::ERROR));
    Some(Marks { flags: if has_failed { Flags::ERROR } else { Flags::NONE }, provenance: family.origins() })
}

/// A target with no instances passes on what they would have required.
fn passed_on(frame: &Frame, block: Owner, family: &Family, pass: &mut Pass<'_>) -> Marks {
    let mut marks = holding(frame, block, pass);
    marks.add(&family.marks);
    marks.add(&frame.marks);
    marks
}

fn marks_of(node: crate::registry::NodeId, question: Question, span: Span, pass: &mut Pass<'_>) -> Marks {
    Value::deep_marks(&pass.value(node, question, span)).tracking()
}
