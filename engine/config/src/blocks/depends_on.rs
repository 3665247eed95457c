//! `depends_on`.

use nigari_expressions::{Resolver, Target};
use nigari_model::{Code, Dependency, Scope, Symbol};
use nigari_values::{Handle, Marks, Value};

use super::rules::add_reads;
use crate::context::Context;
use crate::references::{Keyed, Part, Place};
use crate::screen::{Screen, Screened};
use crate::syntax::{Argument, Block, Declaration, attribute_name, instance_key, literal_key};

pub(crate) fn compile(written: &mut Declaration, place: Place, context: &mut Context) -> Vec<Dependency> {
    let mut entries = |block: &mut Block| {
        let list = block.take("depends_on", context);
        list.map_or_else(Vec::new, |list| list.elements("[aws_vpc.main, module.network]", context))
    };
    let own = entries(&mut written.base);
    let overriding: Vec<_> =
        written.overrides.iter_mut().filter_map(|layer| entries(layer).into_iter().next()).collect();
    for entry in overriding {
        let detail = "An override file cannot set `depends_on`. Move it to the original block.";
        context.error(Code::ArgumentNotAllowed, detail, entry.span());
    }
    own.into_iter().filter_map(|entry| dependency(entry, place.part(Part::DependsOn), context)).collect()
}

fn dependency(entry: Argument, place: Place, context: &mut Context) -> Option<Dependency> {
    let written = entry.unquoted(context).literal_traversal("a reference", "aws_vpc.main", context)?;
    let root_span = written.span.file.span(written.root.span);
    let (target, length) = context.resolver(place).resolve(&written.root.text, root_span, &written.steps);
    let Target::Symbol(symbol) = target else { return None };
    let reference = context.found.references.pop()?;

    let mut rest = written.steps[length..].iter().peekable();
    let has_instances = matches!(symbol, Symbol::Resource(_) | Symbol::Call(_));
    let key = rest.next_if(|step| has_instances && attribute_name(step).is_none()).and_then(literal_key);
    rest.next_if(|step| matches!(symbol, Symbol::Call(_)) && attribute_name(step).is_some());
    if rest.next().is_some() {
        let detail =
            "`depends_on` names whole blocks or instances, not their attributes. Remove the last part.";
        context.error(Code::MalformedArgument.about("depends_on"), detail, written.span);
        return None;
    }
    if key.as_ref().is_some_and(|key| instance_key(key).is_none()) {
        context.error(
            Code::MalformedArgument.about("depends_on"),
            "An instance key is a whole number or a string.",
            written.span,
        );
        return None;
    }
    // OpenTofu lets a single resource name itself, to no effect.
    if matches!(symbol, Symbol::Resource(_)) && place.owner == Some(symbol.into()) && place.keyed == Keyed::No
    {
        return None;
    }
    context.found.references.push(reference.clone());
    Some(Dependency { reference, key })
}

/// Awaits an entry in which a resource names its own instances. The block's barrier would wait for itself, so
/// each instance reads the others instead.
pub(crate) fn read_siblings(entry: &Dependency, reads: &mut Marks, scope: &mut dyn Scope) -> Option<()> {
    let (symbol @ Symbol::Resource(resource), span) = (entry.reference.symbol, entry.reference.span) else {
        return None;
    };
    let screen = Screen::OwnInstance { resource, this: Value::UNKNOWN, siblings: None };
    let mut scope = Screened { inner: scope, screen };
    let all = scope.read(symbol, span);
    let all = all.as_handle()?;
    let instance = match (&entry.key, all.referent.keys()) {
        (None, _) => None,
        (Some(key), Some(keys)) => Some(keys.position(key.as_str()?)?),
        (Some(key), None) => Some(key.as_number()?.to_usize().filter(|at| *at < all.referent.count())?),
    };
    add_reads(reads, &scope.resolve(&Handle { instance, ..all.clone() }, span)?);
    Some(())
}
