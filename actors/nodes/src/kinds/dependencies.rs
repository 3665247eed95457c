//! `depends_on`: one barrier that all the instances of a block, or in a module, share.

use nigari_model::{Dependency, Owner, Span, Symbol};
use nigari_runtime::{NodeId, Waiting};
use nigari_values::{Marks, Provenance, Referent};

use super::done::{self, Done};
use crate::{Frame, Pass, Question};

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
        marks.add(&awaited(frame, dependency, pass));
    }
    marks
}

/// The instances whose changes OpenTofu waits for before it reads a block. It goes by whole blocks: a
/// resource stands for all its instances and nothing else, and a module also for what is passed to it.
pub fn before_reading(frame: &Frame, reader: Owner, pass: &mut Pass<'_>) -> Provenance {
    let mut all = inherited(frame, pass).provenance;
    for dependency in frame.module().depends_on(reader) {
        let (symbol, span) = (dependency.reference.symbol, dependency.reference.span);
        if let Symbol::Resource(index) = symbol {
            let family = pass.instances(frame, Owner::Resource(index), span);
            all.add(&family.map(|family| family.origins()).unwrap_or_default());
            continue;
        }
        all.add(&awaited(frame, dependency, pass).provenance);
        if matches!(symbol, Symbol::Call(_))
            && !frame.module().leads_back(reader, symbol)
            && let Ok(family) = pass.instances(frame, symbol.into(), span)
            // The instances share their arguments' expressions, so one of them tells what those read.
            && let Some(child) = pass.child(&family, 0)
        {
            for variable in child.nodes(Owner::Variable).iter() {
                all.add(&marks_of(variable, Question::Value, span, pass).provenance);
            }
        }
    }
    all
}

fn awaited(frame: &Frame, dependency: &Dependency, pass: &mut Pass<'_>) -> Marks {
    let found = target(frame, dependency, pass);
    found.map(|target| target.awaited(dependency.reference.span, pass)).unwrap_or_default()
}

fn target(frame: &Frame, dependency: &Dependency, pass: &mut Pass<'_>) -> Result<Done, Waiting> {
    let (block, span) = (Owner::from(dependency.reference.symbol), dependency.reference.span);
    let output = dependency.reference.attribute.as_ref();
    let value_of =
        |node, pass: &mut Pass<'_>| Ok(Done::of_value(&pass.ask(node, Question::Value, span)?.value()));
    match dependency.reference.symbol {
        Symbol::Variable(_) | Symbol::Local(_) => return value_of(frame.node(block), pass),
        _ if dependency.key.is_none() && output.is_none() => return done::ask(frame.node(block), span, pass),
        _ => {}
    }
    let family = pass.instances(frame, block, span)?;
    let key = dependency.key.as_ref().map(|key| family.key_of(key)).unwrap_or_default();
    let Some(position) = family.position(&key) else { return done::passed_on(frame, block, &family, pass) };
    let Some(child) = pass.child(&family, position) else { return value_of(family.nodes.at(position), pass) };
    match output.and_then(|name| child.outline().output_names.position(name)) {
        Some(output) => value_of(child.node(Owner::Output(output as u32)), pass),
        None => done::ask(child.id(), span, pass),
    }
}

fn marks_of(node: NodeId, question: Question, span: Span, pass: &mut Pass<'_>) -> Marks {
    pass.value(node, question, span).deep_marks().tracking()
}
