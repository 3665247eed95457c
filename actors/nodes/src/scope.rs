//! What an expression sees of the nodes around it.

use std::any::Any;
use std::sync::Arc;

use nigari_host::internal::{DiagnosticRecord, function_call};
use nigari_model::{
    BoundCall, CheckStatus, Environment, InstanceKeys, Owner, Problem, ProviderSource, Repeat, Repetition,
    Scope, Shared, Span, Symbol,
};
use nigari_runtime::NodeId;
use nigari_values::{ArcStr, Flags, Handle, Provenance, Referent, Term, Type, Value};

use crate::doubt::Doubt;
use crate::kinds::{schema, traced, whole_module};
use crate::{Answer, Family, FamilyKind, Frame, HostCall, HostReply, Origin, Pass, Question};

pub struct NodeScope<'a, 'p> {
    pub pass: &'a mut Pass<'p>,
    pub frame: &'a Frame,
    /// The declaration whose expressions are evaluated, if it is not a host's.
    pub owner: Option<Owner>,
    /// The keys of the owner's instances, and which one this is.
    pub instance: Option<(&'a InstanceKeys, usize)>,
}

impl<'p> Pass<'p> {
    pub fn scope<'a>(&'a mut self, frame: &'a Frame, owner: Owner) -> NodeScope<'a, 'p> {
        NodeScope { owner: Some(owner), ..self.bare_scope(frame) }
    }

    pub fn bare_scope<'a>(&'a mut self, frame: &'a Frame) -> NodeScope<'a, 'p> {
        NodeScope { pass: self, frame, owner: None, instance: None }
    }
}

impl<'a> NodeScope<'a, '_> {
    pub fn of_instance(self, keys: &'a InstanceKeys, position: usize) -> Self {
        NodeScope { instance: Some((keys, position)), ..self }
    }

    fn read_block(&mut self, symbol: Symbol, span: Span) -> Value {
        if self.frame.is_hypothetical() {
            return self.any_instances(symbol);
        }
        let Ok(family) = self.pass.instances(self.frame, symbol.into(), span) else {
            return Value::STAND_IN;
        };
        let family = match &mut self.pass.lens {
            Some(lens) => lens.family(&family, span),
            None => family,
        };
        // With no instance to carry that mark, the call itself does.
        let whole = (matches!(symbol, Symbol::Call(_)) && family.nodes.is_empty())
            .then(|| whole_module(family.block));
        let value = match *family.keys {
            InstanceKeys::One => {
                Value::handle(Handle { referent: family, instance: Some(0), attribute: None })
            }
            InstanceKeys::Count(_) | InstanceKeys::Each(..) => {
                Value::handle(Handle { referent: family, instance: None, attribute: None })
            }
            InstanceKeys::Disabled => family.assemble(Vec::new()),
            InstanceKeys::Unknown(_) if let FamilyKind::Supplied(value) = &family.kind => {
                self.with_origin(value.clone().marked(&family.marks), symbol, &family)
            }
            InstanceKeys::Unknown(_) => {
                let value = self.read_placeholder(symbol, &family, span);
                return self.with_origin(value, symbol, &family);
            }
        };
        whole.iter().fold(value, Value::marked)
    }

    /// In a diff, gives its term to what is read of a resource's placeholder or of a missing module.
    fn with_origin(&self, value: Value, symbol: Symbol, family: &Family) -> Value {
        match symbol {
            _ if !self.pass.environment().is_traced => value,
            Symbol::Resource(_) if !family.nodes.is_empty() => {
                value.traced(|| Term::origin(family.origin(0)))
            }
            Symbol::Call(call) if let BoundCall::Missing { .. } = self.frame.tree.calls[call as usize] => {
                value.traced(|| traced::of_missing_call(self.frame, call))
            }
            _ => value,
        }
    }

    /// Unknown, but it derives from the placeholder, or from those of its outputs that may be read.
    fn read_placeholder(&mut self, symbol: Symbol, family: &Family, span: Span) -> Value {
        let mut value = Value::UNSEEN.marked(&family.marks).marked(&family.origins().tentative().into());
        let module = self.frame.module();
        let (Symbol::Call(_), Some(owner)) =
            (symbol, self.owner.filter(|it| !module.leads_back(*it, symbol)))
        else {
            return value;
        };
        let here =
            module.references(owner).iter().find(|it| it.symbol == symbol && it.span.start == span.start);
        let name = here.and_then(|it| it.output.as_ref());
        if name.is_none() {
            value = value.marked(&whole_module(family.block));
        }
        if let Some(child) = self.pass.child(family, 0) {
            let only = name.and_then(|name| child.outline().output_names.position(name));
            // The type serves only to refuse the name: the real instances make a tuple or object, not a list or map.
            if name.is_some() && only.is_none() {
                return self.any_instances(symbol).marked(value.marks());
            }
            let outputs = child.nodes(Owner::Output);
            // A mistake in a module that may not exist is only a warning, so nothing stands for an error.
            let excused = if family.doubt == Doubt::MayNotExist { Flags::ERROR } else { Flags::NONE };
            let (is_traced, mut read) = (self.pass.environment().is_traced, Vec::new());
            for output in only.map(|position| outputs.slice(position, 1)).unwrap_or(outputs).iter() {
                let output = self.pass.value(output, Question::Value, span);
                let mut marks = output.deep_marks().tracking();
                marks.flags -= excused;
                value = value.marked(&marks);
                read.extend(is_traced.then_some(output));
            }
            if let (InstanceKeys::Unknown(each), true) = (&*family.keys, is_traced) {
                let names = child.outline().output_names[only.unwrap_or(0)..].iter().cloned();
                let operands = [traced::decider(each), Value::object(names.zip(read))];
                value = value.traced(|| Term::other("instances", operands));
            }
        }
        value
    }

    /// What is known of a block whatever its instances are: the names of a module's outputs, and no more.
    fn any_instances(&self, symbol: Symbol) -> Value {
        let Symbol::Call(index) = symbol else { return Value::UNSEEN };
        let BoundCall::Loaded { child, .. } = &self.frame.tree.calls[index as usize] else {
            return Value::UNKNOWN;
        };
        let outline = child.module.outline();
        let object = Type::object(outline.output_names.iter().map(|name| (name.clone(), Type::Dynamic)));
        match self.frame.repeat(symbol.into()) {
            _ if !outline.skipped.is_empty() => Value::UNKNOWN,
            Repeat::Count(_) => Value::unknown(Type::list(object)),
            Repeat::ForEach(_) => Value::unknown(Type::map(object)),
            Repeat::Once | Repeat::Enabled(_) => Value::unknown(object),
        }
    }

    fn read_node(&mut self, node: NodeId, span: Span) -> Value {
        let value = self.pass.value(node, Question::Value, span);
        match &mut self.pass.lens {
            Some(lens) => lens.value(&value, node, span),
            None => value,
        }
    }

    fn read_instance(
        &mut self,
        family: &Family,
        position: usize,
        output: Option<&str>,
        span: Span,
    ) -> Option<Value> {
        let Some(child) = self.pass.child(family, position) else {
            return Some(self.read_node(family.nodes.at(position), span));
        };
        let (names, outputs) = (&child.outline().output_names, child.nodes(Owner::Output));
        let value = match output {
            Some(name) => self.read_node(outputs.at(names.position(name)?), span),
            None if self.pass.lens.is_none() => self.pass.value(child.id(), Question::Value, span),
            None => Value::object_of(
                names.clone(),
                outputs.iter().map(|node| self.read_node(node, span)).collect(),
            ),
        };
        Some(value.marked(&family.marks))
    }

    /// Reads instance by instance what the block would gather, so that each part gets its own label.
    fn read_each(&mut self, family: &Family, attribute: Option<&str>, span: Span) -> Option<Value> {
        if attribute.is_some() && family.outputs().is_none() {
            return None;
        }
        let values =
            (0..family.count()).map(|position| self.read_instance(family, position, attribute, span));
        Some(family.assemble(values.collect::<Option<_>>()?))
    }
}

impl Scope for NodeScope<'_, '_> {
    fn environment(&self) -> &Arc<Environment> {
        self.pass.environment()
    }

    fn directory(&self) -> &ArcStr {
        &self.frame.tree.directory
    }

    fn is_root(&self) -> bool {
        self.frame.address.is_root()
    }

    fn is_hypothetical(&self) -> bool {
        matches!(self.frame.origin, Origin::Hypothetical)
    }

    fn is_sure_to_run(&self) -> bool {
        let is_placeholder = matches!(self.instance, Some((InstanceKeys::Unknown(_), _)));
        !(self.is_hypothetical() || is_placeholder || self.frame.address.is_placeholder())
    }

    fn read(&mut self, symbol: Symbol, span: Span) -> Value {
        match symbol {
            Symbol::Variable(_) | Symbol::Local(_) => self.read_node(self.frame.node(symbol.into()), span),
            Symbol::Resource(_) | Symbol::Call(_) => self.read_block(symbol, span),
        }
    }

    fn resolve(&mut self, handle: &Handle, span: Span) -> Option<Value> {
        let family: &Family = (&*handle.referent as &dyn Any).downcast_ref()?;
        if let (Some(child), Some(owner)) = (self.pass.child(family, 0), self.owner)
            && !child.tree.deprecated_outputs.is_empty()
            && let Some(warning) =
                child.tree.deprecation(handle.attribute.as_ref(), self.frame.module().references(owner))
        {
            self.pass.report(warning.at(span));
        }
        let question = match (handle.instance, &handle.attribute) {
            (Some(position), output) => return self.read_instance(family, position, output.as_deref(), span),
            (None, attribute) if self.pass.lens.is_some() => {
                return self.read_each(family, attribute.as_deref(), span);
            }
            (None, Some(attribute)) => Question::Column(attribute.clone()),
            (None, None) => Question::Value,
        };
        match self.pass.ask(family.block, question, span) {
            Ok(Answer::Nothing) => None,
            answer => Some(answer.map_or(Value::STAND_IN, Answer::value)),
        }
    }

    fn rules_out(&mut self, handle: &Handle, attribute: &str) -> bool {
        let family = (&*handle.referent as &dyn Any).downcast_ref::<Family>();
        let Some(FamilyKind::Resource { address, provider, .. }) = family.map(|it| &it.kind) else {
            return false;
        };
        let lookup = schema::of_type(provider, address.mode(), address.type_name(), self.pass);
        lookup.is_ok_and(|lookup| lookup.schema().is_some_and(|it| it.keys().position(attribute).is_none()))
    }

    fn repetition(&mut self, part: Repetition, span: Span) -> Value {
        let value = match (part, self.instance) {
            (Repetition::CountIndex, Some((InstanceKeys::Count(_), position))) => Value::number(position),
            (Repetition::EachKey, Some((InstanceKeys::Each(keys, values), position))) => {
                let (key, hidden) = (&keys[position], &self.pass.environment().hidden_keys);
                let is_hidden = values[position].has(Flags::HIDDEN)
                    && hidden.holds(&nigari_model::InstanceKey::Name(key.as_str().into()));
                Value::string(key.clone()).flagged(if is_hidden { Flags::HIDDEN } else { Flags::NONE })
            }
            (Repetition::EachValue, Some((InstanceKeys::Each(_, values), position))) => {
                self.pass.environment().unnamed(values[position].clone())
            }
            (Repetition::EachValue, Some((InstanceKeys::Unknown(value), _))) => value.clone(),
            (Repetition::CountIndex, _) => Value::unknown(Type::Number).not_null(),
            (Repetition::EachKey, _) => Value::unknown(Type::String).not_null(),
            (Repetition::EachValue, _) => Value::UNSEEN,
        };
        let value = match self.instance {
            Some((InstanceKeys::Unknown(each), _)) if self.pass.environment().is_traced => {
                value.retraced(|| traced::of_repetition(part, self.frame, self.owner, each))
            }
            _ => value,
        };
        match (self.owner, self.instance, &mut self.pass.lens) {
            (Some(owner), Some((keys, position)), Some(lens)) => {
                let key =
                    if let InstanceKeys::Each(keys, _) = keys { Some(keys[position].as_str()) } else { None };
                lens.repetition(&value, part, self.frame.node(owner), key, span)
            }
            _ => value,
        }
    }

    fn unwritten(&mut self, object: &Value, name: &str) -> Provenance {
        self.pass.lens.as_mut().map(|lens| lens.unwritten(object, name)).unwrap_or_default()
    }

    fn shared(&mut self, slot: u32, span: Span) -> Option<Arc<Shared>> {
        let (keys, _) = self.instance?;
        if crate::family::count(keys) < 2 || self.pass.lens.is_some() {
            return None;
        }
        let is_in_cycle = self.pass.is_in_cycle();
        let value = match self.pass.ask(self.frame.node(self.owner?), Question::Shared(slot), span) {
            Ok(Answer::Shared(shared)) => return Some(shared.clone()),
            // The block's try was part of a cycle. This instance is not, and may need only what is outside it.
            Ok(_) if !is_in_cycle => return None,
            other => other.map_or(Value::STAND_IN, Answer::value),
        };
        Some(Arc::new(Shared { value, problems: Vec::new() }))
    }

    fn call_host(&mut self, name: &ArcStr, arguments: &[Value]) -> Result<Value, String> {
        let whole = Value::tuple(arguments.to_vec());
        let call =
            || HostCall::OwnFunction(name.to_string(), arguments.iter().cloned().map(Into::into).collect());
        match self.pass.host(&format!("{name}({} {whole})", whole.ty()), call).as_ref().map(Option::as_deref)
        {
            Err(_) => Ok(Value::STAND_IN),
            Ok(Some(HostReply::Value(value))) => Ok(value.untracked()),
            Ok(Some(HostReply::Failed(message))) => Err(message.clone()),
            Ok(_) => Ok(Value::ERROR),
        }
    }

    fn call_provider(
        &mut self,
        source: &ProviderSource,
        name: &ArcStr,
        arguments: Vec<Value>,
    ) -> Result<Value, String> {
        let loaded = self.pass.loaded;
        if !loaded.hosts.has_providers {
            return Ok(Value::UNSEEN);
        }
        let whole = Value::tuple(arguments.clone());
        let reply = self.pass.host(&format!("{source} {name} {} {whole}", whole.ty()), || {
            let arguments = arguments.into_iter().map(Into::into).collect();
            HostCall::Function(function_call(loaded.provider(source), name.to_string(), arguments))
        });
        match reply.as_ref().map(Option::as_deref) {
            Err(_) => Ok(Value::STAND_IN),
            Ok(Some(HostReply::Value(value))) => Ok(value.untracked()),
            Ok(Some(HostReply::Failed(message))) => Err(message.clone()),
            Ok(Some(HostReply::Checked(faults, _))) => {
                let span = self.pass.loaded.provider_block_span(source);
                for fault in faults.iter().cloned().map(DiagnosticRecord::from) {
                    self.pass.report(Problem { span, ..Problem::error(fault.topic, fault.detail) });
                }
                Ok(Value::ERROR)
            }
            Ok(_) => Ok(Value::ERROR),
        }
    }

    fn report(&mut self, problem: Problem) {
        self.pass.report_mistake(problem);
    }

    fn record_check(&mut self, status: CheckStatus, message: Option<String>) {
        self.pass.effects.checks.push(self.pass.doubt.check(status, message));
    }
}
