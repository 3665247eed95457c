//! Streams over the whole tree, in which a block that has to wait holds up no other.

use futures_util::stream::{self, FuturesUnordered, StreamExt};
use nigari_model::ResourceAddress;

use crate::pending::pending;
use crate::{Error, ModuleInstance, Pending, Stream};

enum Found {
    Module(ModuleInstance),
    /// A module whose names have been listed, which may not be all that it declares.
    Listed(ModuleInstance),
    /// A name that a module declares.
    Name(ModuleInstance, String),
    Resource(ResourceAddress),
}

pub fn modules(root: ModuleInstance) -> Stream<Result<ModuleInstance, Error>> {
    walk(root, false, |found| if let Found::Module(module) = found { Some(module) } else { None })
}

pub fn resources(root: ModuleInstance) -> Stream<Result<ResourceAddress, Error>> {
    walk(root, true, |found| if let Found::Resource(address) = found { Some(address) } else { None })
}

fn walk<T: Send + 'static>(
    root: ModuleInstance,
    wants_resources: bool,
    pick: fn(Found) -> Option<T>,
) -> Stream<Result<T, Error>> {
    let questions = FuturesUnordered::from_iter([pending(async { Ok(vec![Found::Module(root)]) })]);
    let batches = stream::unfold(questions, move |mut questions| async move {
        let items = match questions.next().await? {
            Ok(found) => {
                questions.extend(found.iter().filter_map(|found| follow(found, wants_resources)));
                found.into_iter().filter_map(pick).map(Ok).collect()
            }
            Err(error @ Error::Incomplete(_)) => vec![Err(error)],
            Err(error) => {
                questions.clear();
                vec![Err(error)]
            }
        };
        Some((stream::iter(items), questions))
    });
    crate::pending::stream(batches.flatten())
}

fn follow(found: &Found, wants_resources: bool) -> Option<Pending<Vec<Found>>> {
    match found {
        Found::Module(module) => {
            let (names, module) = (module.names(), module.clone());
            Some(pending(async move {
                let names = names.await?.into_iter().map(|name| Found::Name(module.clone(), name));
                Ok(names.chain([Found::Listed(module.clone())]).collect())
            }))
        }
        Found::Listed(module) => {
            let completeness = module.evaluation.0.completeness(&module.address);
            Some(pending(async { completeness.await.map(|()| Vec::new()) }))
        }
        Found::Name(module, name) => match name.split_once('.')? {
            ("module", call) => Some(each(module.children_of(call), Found::Module)),
            ("var" | "local", _) => None,
            _ => wants_resources.then(|| each(module.resources_of(name), Found::Resource)),
        },
        Found::Resource(_) => None,
    }
}

fn each<T: 'static>(
    listing: Pending<Vec<T>>,
    wrap: impl Fn(T) -> Found + Send + 'static,
) -> Pending<Vec<Found>> {
    pending(async move { Ok(listing.await?.into_iter().map(wrap).collect()) })
}
