//! Each question of the public API.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use nigari_host::internal::{Backend, locate, pending, progress, refactoring, stream, waiting};
use nigari_host::{
    Diagnostic, Error, Evaluated, Event, Explanation, Location, Pending, Plan, Progress, ProviderInstance,
    Provisioner, Refactoring, ResourceInstance, Samples, Stream, Value, Waiting,
};
use nigari_model::{
    Excerpt, HostExpression, InstanceKey, ModuleAddress, Owner, ResourceAddress, SourceFile, Sources, Span,
    Touched, When,
};
use nigari_nodes::navigate::{self, Attempt, Halt, not_found, resource_name};
use nigari_nodes::{Answer, Family, FamilyKind, Frame, Language, Pass, Question, implied_provider, key_at};
use nigari_runtime::OpenRequest;
use nigari_values::Flags;

use crate::asking::{Handle, with_problems};
use crate::session::{self, Ending};
use crate::{Run, conclusion, lifecycle, live, sampling, why};

/// The file name under which a host's own expression shows in diagnostics.
const EXPRESSION_FILE: &str = "<expression>";

impl Handle {
    fn in_module<T: Send + 'static>(
        &self,
        module: &ModuleAddress,
        attempt: impl Fn(&Frame, &mut Pass<'_>) -> Attempt<T> + Send + Sync + 'static,
    ) -> Pending<T> {
        let module = module.clone();
        self.0.ask(move |pass| attempt(&*navigate::frame(&module, pass)?, pass))
    }
}

impl Backend for Handle {
    fn plan(&self) -> Pending<Plan> {
        if self.0.glue_call().is_some() {
            return pending(async { Err(Error::Cycle) });
        }
        pending(conclusion::plan(&self.0.run))
    }

    fn plan_with_needs(&self) -> Pending<Plan> {
        let (plan, asking) = (self.plan(), self.0.clone());
        pending(async move {
            let plan = plan.await?;
            match asking.run.fresh() {
                Some(fresh) => fresh.plan_with_needs().await,
                None => crate::needs::with_needs_found(asking, plan).await,
            }
        })
    }

    fn loading_errors(&self) -> Pending<Vec<Diagnostic>> {
        self.0.ask(|pass| Ok(conclusion::loading_errors(pass.loaded)))
    }

    fn outputs(&self, module: &ModuleAddress) -> Pending<BTreeMap<String, Value>> {
        self.in_module(module, |frame, pass| {
            let values = pass.values(&frame.nodes(Owner::Output))?;
            let names = frame.outline().output_names.iter().map(ToString::to_string);
            Ok(names.zip(values.into_iter().map(Value::from)).collect())
        })
    }

    fn children(
        &self,
        module: &ModuleAddress,
        call: Option<&str>,
        key: Option<InstanceKey>,
    ) -> Pending<Vec<ModuleAddress>> {
        let name = call.map(|call| format!("module.{call}"));
        self.in_module(module, move |frame, pass| {
            let mut addresses = Vec::new();
            for (block, family) in families(frame, name.as_deref(), Owner::Call, pass)? {
                if let (Owner::Call(index), true) = (block, navigate::is_unexpanded(&family)) {
                    let call = &frame.outline().calls[index as usize].name;
                    addresses.push(frame.address.child(call, InstanceKey::Unknown));
                }
                let positions = family.positions(key.as_ref());
                addresses.extend(positions.filter_map(|at| Some(pass.child(&family, at)?.address.clone())));
            }
            addresses.sort();
            Ok(addresses)
        })
    }

    fn resources(&self, module: &ModuleAddress, resource: Option<&str>) -> Pending<Vec<ResourceAddress>> {
        let name = resource.map(String::from);
        self.in_module(module, move |frame, pass| {
            let mut addresses = Vec::new();
            for (block, family) in families(frame, name.as_deref(), Owner::Resource, pass)? {
                if let (Owner::Resource(index), true) = (block, navigate::is_unexpanded(&family)) {
                    addresses.push(frame.resource_address(index).with_key(InstanceKey::Unknown));
                }
                if let FamilyKind::Resource { address, origins, .. } = &family.kind {
                    addresses.extend((0..origins.len()).map(|at| address.with_key(key_at(&family.keys, at))));
                }
            }
            addresses.sort();
            Ok(addresses)
        })
    }

    fn names(&self, module: &ModuleAddress) -> Pending<Vec<String>> {
        self.in_module(module, |frame, pass| {
            let names = pass.loaded.modules[&frame.tree.id].names().iter();
            let readable = names.filter(|(_, owner)| !matches!(owner, Owner::Output(_) | Owner::Provider(_)));
            Ok(readable.map(|(name, _)| name.clone()).collect())
        })
    }

    fn completeness(&self, module: &ModuleAddress) -> Pending<()> {
        self.in_module(module, |frame, _| navigate::completeness(frame))
    }

    fn resource(&self, address: &ResourceAddress) -> Pending<ResourceInstance> {
        let (name, key) = (resource_name(address), address.key().clone());
        self.in_module(address.module(), move |frame, pass| match instance(frame, &name, &key, pass)? {
            Answer::Instance(instance) => Ok(pass.loaded.placer().instance(instance)),
            _ => Err(not_found(format!("{name} is not a resource that could be evaluated."))),
        })
    }

    fn provider(&self, module: &ModuleAddress, name: &str, key: InstanceKey) -> Pending<ProviderInstance> {
        let (local_name, name) = (name.to_owned(), format!("provider.{name}"));
        self.in_module(module, move |frame, pass| {
            let source = frame.outline().provider_source(&local_name);
            let implied = pass.loaded.implied.iter().find(|it| it.provider.source() == source.as_str());
            let answer = match (instance(frame, &name, &key, pass), implied) {
                (Err(Halt::Error(Error::NotFound(_))), Some(bare))
                    if frame.address.is_root() && key == InstanceKey::None =>
                {
                    let Some(node) = implied_provider(&source, bare, pass) else {
                        return Ok(pass.loaded.placer().provider(bare.clone().into()));
                    };
                    pass.ask(node, Question::Value, Span::default())?.clone()
                }
                (found, _) => found?,
            };
            let Answer::Provider(record) = answer else { return Err(not_found(format!("{name} failed."))) };
            Ok(pass.loaded.placer().provider(record.into()))
        })
    }

    fn evaluate(&self, module: &ModuleAddress, expression: &str) -> Pending<Evaluated<Value>> {
        let (file, run) = (Arc::new(SourceFile::new(expression.into())), self.0.run.clone());
        let evaluated = self.in_module(module, move |frame, pass| {
            let value = frame.module().evaluate(&file, &mut pass.bare_scope(frame));
            let mut sources = Sources::default();
            sources.add(EXPRESSION_FILE.into(), file.clone());
            let reads_failure = value.deep_flags().has(Flags::ERROR) && !pass.has_failed();
            Ok((with_problems(Value::from(value), pass, &sources), reads_failure))
        });
        pending(async move {
            let (mut evaluated, reads_failure) = evaluated.await?;
            if reads_failure {
                let so_far = conclusion::so_far(&run).await.ok_or_else(|| run.error())?;
                evaluated.diagnostics.extend(so_far.into_iter().filter(|diagnostic| diagnostic.is_error()));
            }
            Ok(evaluated)
        })
    }

    fn evaluate_parsed(
        &self,
        module: &ModuleAddress,
        expression: HostExpression,
        sources: Arc<Sources>,
    ) -> Pending<Evaluated<Value>> {
        self.in_module(module, move |frame, pass| {
            let value = frame.module().evaluate_parsed(&expression, &mut pass.bare_scope(frame));
            Ok(with_problems(Value::from(value), pass, &sources))
        })
    }

    fn downstream(&self, declaration: &str) -> Pending<Vec<String>> {
        let declaration = declaration.to_owned();
        self.0.ask(move |pass| crate::downstream::of(&declaration, pass))
    }

    fn inputs(&self) -> Pending<BTreeMap<String, Value>> {
        self.0.ask(|pass| Ok(crate::inputs::of(pass.loaded)))
    }

    fn decisions(&self) -> Pending<Vec<(Location, bool)>> {
        let run = self.0.run.clone();
        if let Some(fresh) = run.fresh() {
            return fresh.decisions();
        }
        self.0.ask(move |pass| {
            let all = live::decisions(&run).ok_or(Halt::Error(Error::Cancelled))?.into_iter();
            let placed =
                all.filter_map(|(span, outcome)| Some((locate(&pass.loaded.sources, span)?, outcome)));
            let mut sorted = Vec::from_iter(placed);
            sorted.sort();
            Ok(sorted)
        })
    }

    fn prevent_destroy(&self, address: &ResourceAddress) -> Pending<Evaluated<Option<bool>>> {
        let address = address.clone();
        self.0.ask(move |pass| lifecycle::prevent_destroy(&address, pass))
    }

    fn provisioners(
        &self,
        address: &ResourceAddress,
        when: When,
        this: Value,
    ) -> Pending<Evaluated<Vec<Provisioner>>> {
        let (address, this) = (address.clone(), nigari_values::Value::from(this).untracked());
        self.0.ask(move |pass| lifecycle::provisioners(&address, when, &this, pass))
    }

    fn refactoring(&self, module: &ModuleAddress) -> Pending<Evaluated<Refactoring>> {
        self.in_module(module, |frame, pass| {
            navigate::completeness(frame)?;
            let blocks = 0..frame.outline().imports.len() as u32;
            let imports =
                blocks.flat_map(|at| frame.module().import(at, &mut pass.scope(frame, Owner::Import(at))));
            let (imports, sources) = (imports.collect(), &pass.loaded.sources);
            Ok(with_problems(refactoring(frame.outline(), imports, sources), pass, sources))
        })
    }

    fn why(&self, address: &str) -> Pending<Explanation> {
        pending(why::explain(self.0.clone(), address.into()))
    }

    fn sample(&self, module: &ModuleAddress, excerpt: Arc<Excerpt>, limit: usize) -> Pending<Samples> {
        let module = module.clone();
        self.0.ask(move |pass| sampling::sample(&module, &excerpt, limit, pass))
    }

    fn explain_sample(
        &self,
        module: &ModuleAddress,
        excerpt: Arc<Excerpt>,
        position: usize,
    ) -> Pending<Explanation> {
        pending(sampling::explain(self.0.clone(), module.clone(), excerpt, position))
    }

    fn module_directories(&self) -> Pending<BTreeMap<ModuleAddress, String>> {
        self.0.ask(|pass| {
            Ok(pass
                .loaded
                .modules
                .values()
                .map(|it| (it.address.clone(), it.tree.directory.to_string()))
                .collect())
        })
    }

    fn waiting(&self) -> Pending<Vec<Waiting>> {
        let run = self.0.run.clone();
        pending(async move {
            let requests = run.open_requests().await.ok_or_else(|| run.error())?;
            let mut named: Vec<_> =
                requests.iter().map(|it| (it.group.node(it.node).name(), described(it, &run))).collect();
            named.sort_by(|a, b| a.0.cmp(&b.0));
            Ok(named.into_iter().map(|(_, waiting)| waiting).collect())
        })
    }

    fn events(&self) -> Stream<Event> {
        let mut events = self.0.run.host.listen();
        stream(futures_util::stream::poll_fn(move |context| events.poll_recv(context)))
    }

    fn progress(&self) -> Progress {
        let (counts, instances) = (self.0.run.counts(), self.0.run.instances.load(Relaxed));
        progress([instances, counts.finished, counts.messages, counts.passes])
    }

    fn touched(&self) -> Touched {
        self.0.run.environment.touched()
    }

    fn cancel(&self) {
        session::end(&self.0.run, Ending::Cancelled);
    }
}

/// The instances of the block with this name, or of all the blocks of a kind.
fn families(
    frame: &Frame,
    name: Option<&str>,
    kind: fn(u32) -> Owner,
    pass: &mut Pass<'_>,
) -> Attempt<Vec<(Owner, Arc<Family>)>> {
    if let Some(name) = name {
        if discriminant(&navigate::declared(&frame.tree, name, pass)?) != discriminant(&kind(0)) {
            return Err(not_found(format!("{name} is not a resource.")));
        }
        return Ok(vec![navigate::instances(frame, name, pass)?]);
    }
    navigate::completeness(frame)?;
    let blocks = (0..frame.nodes(kind).len() as u32).map(kind);
    let families: Vec<_> =
        blocks.map(|block| Ok((block, pass.instances(frame, block, Span::default())?))).collect();
    families.into_iter().collect()
}

fn instance(frame: &Frame, name: &str, key: &InstanceKey, pass: &mut Pass<'_>) -> Attempt<Answer> {
    let (_, family) = navigate::instances(frame, name, pass)?;
    let node = family.nodes.at(navigate::position(&family, name, key)?);
    Ok(pass.ask(node, Question::Value, Span::default())?.clone())
}

fn described(request: &OpenRequest<Language>, run: &Run) -> Waiting {
    let name = |node| Some(run.group(node)?.node(node).name());
    let mut names: Vec<_> = request.waits.iter().filter_map(|wait| name(wait.node)).collect();
    names.sort();
    names.dedup();
    let node = request.group.node(request.node);
    let location = node.span().and_then(|span| locate(&run.loaded().sources, span));
    let names = names.iter().map(ToString::to_string).collect();
    waiting(node.name().to_string(), location, names, !request.calls.is_empty())
}
