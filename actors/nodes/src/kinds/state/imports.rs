//! The `import` block that names an instance.

use nigari_changes::{block_of, is_in_doubt};
use nigari_model::{Code, Import, Owner, Problem, ResourceAddress, Span};
use nigari_runtime::Waiting;
use nigari_values::{Value, literal, normalize};

use crate::{Answer, Name, Pass, Question, Revision, Standalone};

/// An `import` block's answer: under each address, the id or identity and the number of the block.
/// An import whose target is not known stands under the empty name.
pub fn listed(imports: &[Import], block: u32, pass: &mut Pass<'_>) -> Value {
    let is_late = |identifier: &Value| !identifier.is_wholly_known() && !is_in_doubt(identifier);
    let is_used = pass.loaded.baseline.as_ref().is_some_and(|baseline| !baseline.basis.destroys);
    let mut named = imports.iter().filter(|import| is_used && !import.to.is_placeholder());
    if let Some(import) = named.find(|import| is_late(&import.id) || is_late(&import.identity)) {
        let span = pass.loaded.root.outline().imports.get(block as usize).and_then(|it| it.identifier);
        let detail = "This is not known until apply, but an import is made while planning.";
        pass.report(Problem::error(Code::ImportNotKnown, detail).at(span.unwrap_or(import.span)));
    }
    Value::object(imports.iter().map(|import| {
        let (name, identifier) = match import.to.is_placeholder() {
            true => (literal!(""), Value::UNSEEN),
            false if import.id.is_null() => (normalize(import.to.to_string()), import.identity.clone()),
            false => (normalize(import.to.to_string()), import.id.clone()),
        };
        (name, Value::tuple(vec![identifier, Value::number(block as usize)]))
    }))
}

/// The id or identity, with its place. It is unknown if a block may name the instance.
pub fn of(address: &ResourceAddress, pass: &mut Pass<'_>) -> Result<Option<(Value, Span)>, Waiting> {
    let loaded = pass.loaded;
    if loaded.imports.is_empty() || address.is_placeholder() {
        return Ok(None);
    }
    let Some((resource, blocks)) = loaded.imports.get_key_value(&block_of(address)) else { return Ok(None) };
    let span_of =
        |block: usize| loaded.root.outline().imports.get(block).map(|it| it.identifier.unwrap_or(it.span));
    let first = blocks.first().and_then(|block| span_of(*block as usize)).unwrap_or_default();
    let node = pass.standalone(resource.to_string(), || Imports(resource.clone())).at(0);
    let all = pass.ask(node, Question::Value, first)?.value();
    let Some(entries) = all.as_entries() else { return Ok(Some((Value::ERROR, first))) };
    Ok(entries.get(&address.to_string()).or(entries.get("")).and_then(|entry| match entry.elements()? {
        [identifier, block] => Some((identifier.clone(), span_of(block.as_number()?.to_usize()?)?)),
        _ => None,
    }))
}

/// All the imports into one block, gathered once for all its instances.
struct Imports(ResourceAddress);

impl Standalone for Imports {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let loaded = pass.loaded;
        let ask = |block: &u32| {
            pass.value(loaded.root.node(Owner::Import(*block)), Question::Value, Span::default())
        };
        let lists: Vec<_> = loaded.imports.get(&self.0).into_iter().flatten().map(ask).collect();
        pass.ready()?;
        let entries: Option<Vec<_>> = lists.iter().map(Value::as_entries).collect();
        let Some(entries) = entries else { return Ok(Answer::Nothing) };
        let entries = entries.into_iter().flat_map(|it| it.iter());
        Ok(Answer::Value(Value::object(entries.map(|(name, entry)| (name.clone(), entry.clone())))))
    }

    fn is_outdated(&self, revision: &Revision) -> bool {
        revision.restates(&self.0)
    }

    fn name(&self) -> Name {
        Name { local: format!("the imports into {}", self.0), ..Name::default() }
    }
}
