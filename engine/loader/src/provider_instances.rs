//! The warning for a provider whose instances come and go together with those that use them.

use nigari_model::{Code, Owner, Place, Problem, Repeat, Sources, Span};
use rustc_hash::FxHashMap;

use crate::report::Report;
use crate::routes::shown;
use crate::tree::{Tree, is_in};

pub(crate) fn check(tree: &Tree, report: &mut Report) {
    for node in &tree.nodes {
        let outline = node.outline();
        // Keys that are written out can be removed from one place before the other.
        let providers = outline.providers.iter().zip(0..).filter_map(|(provider, at)| {
            let Repeat::ForEach(span) = provider.repeat else { return None };
            node.directory.module.references(Owner::Provider(at)).iter().find(|it| is_in(it, span))?;
            Some((&provider.name, without_spaces(span, &report.sources)?))
        });
        let providers: FxHashMap<_, _> = providers.collect();
        if providers.is_empty() {
            continue;
        }
        let resources = outline.resources.iter().map(|it| (it.repeat, &it.provider));
        let calls =
            outline.calls.iter().flat_map(|it| it.providers.iter().map(|(_, used)| (it.repeat, used)));
        for (repeat, used) in resources.chain(calls) {
            if let (Repeat::ForEach(span), Some(text)) = (repeat, providers.get(&used.name))
                && without_spaces(span, &report.sources).as_ref() == Some(text)
            {
                let detail = format!(
                    "The provider {} has this same `for_each`, so taking a key out would also take away the \
                     provider instance that must destroy the key's objects. Let this block have a subset of \
                     the provider's keys.",
                    shown(&used.name)
                );
                report.add(Problem::warning(Code::SharedProviderForEach, detail).at(span));
            }
        }
    }
}

fn without_spaces(span: Span, sources: &Sources) -> Option<String> {
    let Place { file, span, .. } = sources.place(span)?;
    Some(file.text.get(span.start as usize..span.end as usize)?.split_whitespace().collect())
}
