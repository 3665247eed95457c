//! Evaluates one module by plain recursion, and writes down what came of it.

use std::any::Any;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;

use nigari_model::*;
use nigari_values::*;

struct NoFiles;

impl Files for NoFiles {
    fn kind(&self, _: &Path) -> io::Result<FileKind> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn open(&self, _: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<String>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// The schema of `typed`. No other type has one.
fn schema(resource: &outline::Resource) -> Option<Schema> {
    let optional = |ty| AttributeSchema { optional: true, ..AttributeSchema::new(ty) };
    let mut schema = Schema::default();
    schema.attributes.insert("name".into(), optional(Type::String));
    schema.attributes.insert("zones".into(), optional(Type::set(Type::String)));
    schema.attributes.insert("secret".into(), AttributeSchema { write_only: true, ..optional(Type::String) });
    (resource.type_name == "typed").then_some(schema)
}

struct Block {
    resource: u32,
    keys: Option<Keys>,
    /// The suffix of each address, and its `count.index` or `each.key`, and `each.value`.
    instances: Vec<(String, [Value; 2])>,
    marks: Marks,
}

impl Referent for Block {
    fn count(&self) -> usize {
        self.instances.len()
    }

    fn keys(&self) -> Option<&Keys> {
        self.keys.as_ref()
    }

    fn outputs(&self) -> Option<&Keys> {
        None
    }

    fn marks(&self) -> &Marks {
        &self.marks
    }

    fn origins(&self) -> Provenance {
        Provenance::NONE
    }
}

pub struct Plan {
    module: Arc<dyn Module>,
    environment: Arc<Environment>,
    directory: ArcStr,
    /// What a variable is given, by name. Any other takes its default.
    pub inputs: HashMap<&'static str, Value>,
    symbols: HashMap<Symbol, Value>,
    instances: HashMap<(u32, usize), Value>,
    repetition: [Value; 2],
    is_hypothetical: bool,
    pub problems: Vec<Problem>,
    pub lines: BTreeSet<String>,
    pub checks: Vec<CheckStatus>,
}

impl Plan {
    pub fn new(compiled: &Compiled) -> Plan {
        Plan {
            module: compiled.module.clone(),
            environment: Arc::new(Environment::new(".".into(), Arc::new(NoFiles))),
            directory: ".".into(),
            inputs: HashMap::new(),
            symbols: HashMap::new(),
            instances: HashMap::new(),
            repetition: [Value::UNKNOWN; 2],
            is_hypothetical: false,
            problems: compiled.problems.clone(),
            lines: BTreeSet::new(),
            checks: Vec::new(),
        }
    }

    pub fn run(&mut self) {
        let module = self.module.clone();
        let (outline, span) = (module.outline(), Span::default());
        let all = |count: usize, symbol: fn(u32) -> Symbol| (0..count as u32).map(symbol);
        let symbols =
            all(outline.variables.len(), Symbol::Variable).chain(all(outline.locals.len(), Symbol::Local));
        for symbol in symbols.chain(all(outline.resources.len(), Symbol::Resource)) {
            if let Some(handle) = self.read(symbol, span).as_handle() {
                self.resolve(handle, span);
            }
        }
        for (resource, index) in outline.resources.iter().zip(0..) {
            self.problems.extend(schema(resource).iter().flat_map(|schema| module.check_uses(index, schema)));
        }
        for (name, index) in outline.output_names.iter().zip(0..) {
            let value = module.output(index, self);
            self.lines.insert(format!("{name} = {value}{}", requirements(value.deep_provenance())));
        }
        (0..outline.checks.len() as u32).for_each(|index| module.check(index, self));
        for index in 0..outline.imports.len() as u32 {
            let imports = module.import(index, self);
            self.lines.extend(imports.iter().map(|import| format!("import {} = {}", import.to, import.id)));
        }
    }

    fn within<T>(
        &mut self,
        repetition: [Value; 2],
        is_hypothetical: bool,
        run: impl FnOnce(&mut Plan) -> T,
    ) -> T {
        let outer = (std::mem::replace(&mut self.repetition, repetition), self.is_hypothetical);
        self.is_hypothetical = is_hypothetical;
        let result = run(self);
        (self.repetition, self.is_hypothetical) = outer;
        result
    }

    fn expand(&mut self, resource: u32) -> Value {
        let module = self.module.clone();
        let Instances { keys, marks, .. } = module.instances(Owner::Resource(resource), self);
        let mut block = Block { resource, keys: None, instances: Vec::new(), marks };
        match &keys {
            InstanceKeys::One => block.instances.push((String::new(), [Value::UNKNOWN; 2])),
            InstanceKeys::Count(count) => {
                block
                    .instances
                    .extend((0..*count).map(|at| (format!("[{at}]"), [Value::number(at), Value::UNKNOWN])));
            }
            InstanceKeys::Each(keys, values) => {
                let each = |(key, value): (&ArcStr, &Value)| {
                    (format!("[{key:?}]"), [Value::string(key), value.clone()])
                };
                (block.keys, block.instances) =
                    (Some(keys.clone()), keys.iter().zip(values).map(each).collect());
            }
            InstanceKeys::Unknown(value) => {
                block.instances.push(("[*]".into(), [Value::UNKNOWN, value.clone()]));
                self.symbols.insert(Symbol::Resource(resource), Value::UNKNOWN);
                self.instance(&block, 0);
                return Value::UNKNOWN.marked(&block.marks);
            }
            InstanceKeys::Disabled => return Value::NULL,
        }
        if block.instances.is_empty() {
            let schema = schema(&module.outline().resources[resource as usize]);
            let decoding = Decoding { schema: schema.as_ref(), wants_places: false };
            self.within([Value::UNKNOWN; 2], true, |plan| module.resource(resource, decoding, plan));
        }
        let instance = matches!(keys, InstanceKeys::One).then_some(0);
        Value::handle(Handle { referent: Arc::new(block), instance, attribute: None })
    }

    fn instance(&mut self, block: &Block, position: usize) -> Value {
        if let Some(known) = self.instances.get(&(block.resource, position)) {
            return known.clone();
        }
        let (module, (suffix, repetition)) = (self.module.clone(), &block.instances[position]);
        let resource = &module.outline().resources[block.resource as usize];
        let (address, schema) =
            (format!("{}.{}{suffix}", resource.type_name, resource.name), schema(resource));
        let result = self.within(repetition.clone(), false, |plan| {
            let config = module.resource(
                block.resource,
                Decoding { schema: schema.as_ref(), wants_places: false },
                plan,
            );
            let value = config.body.value;
            let reads =
                [value.deep_provenance(), config.other_reads.provenance, block.marks.provenance.clone()];
            plan.lines.insert(format!("{address} = {value}{}", requirements(reads.into_iter().collect())));
            plan.lines
                .extend(config.lifecycle.map(|lifecycle| format!("{address} {}", describe(&lifecycle))));
            let open = if schema.is_none() { Flags::OPEN } else { Flags::NONE };
            let result = value.untracked().flagged(open).marked(&Provenance::of(address).into());
            module.postconditions(block.resource, &result, plan);
            result
        });
        self.instances.insert((block.resource, position), result.clone());
        result
    }
}

fn requirements(provenance: Provenance) -> String {
    let addresses: BTreeSet<_> = provenance.origins::<String>().collect();
    addresses.into_iter().map(|address| format!(" <- {address}")).collect()
}

fn describe(lifecycle: &Lifecycle) -> String {
    let path = |steps: &[PathStep]| steps.iter().map(PathStep::to_string).collect::<String>();
    let mut text =
        format!("creates first: {}, kept: {}", lifecycle.create_before_destroy, lifecycle.prevent_destroy);
    text.extend(lifecycle.ignore_changes.iter().map(|steps| format!(", ignores self{}", path(steps))));
    for Trigger { resource, key, path: steps } in &lifecycle.replace_triggered_by {
        let key = key.as_ref().map(|key| format!("[{key}]")).unwrap_or_default();
        text += &format!(", follows #{resource}{key}{}", path(steps));
    }
    text
}

impl Scope for Plan {
    fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    fn directory(&self) -> &ArcStr {
        &self.directory
    }

    fn is_hypothetical(&self) -> bool {
        self.is_hypothetical
    }

    fn read(&mut self, symbol: Symbol, _: Span) -> Value {
        if self.is_hypothetical && !matches!(symbol, Symbol::Local(_)) {
            return Value::UNKNOWN;
        }
        if let Some(known) = self.symbols.get(&symbol) {
            return known.clone();
        }
        let module = self.module.clone();
        let value = self.within([Value::UNKNOWN; 2], false, |plan| match symbol {
            Symbol::Variable(index) => {
                let input = plan.inputs.get(module.outline().variables[index as usize].name.as_str());
                module.variable(
                    index,
                    &input.map_or(Given::Nothing, |it| Given::Value(it.clone(), None)),
                    plan,
                )
            }
            Symbol::Local(index) => module.local(index, plan),
            Symbol::Resource(index) => plan.expand(index),
            Symbol::Call(_) => Value::UNKNOWN,
        });
        self.symbols.insert(symbol, value.clone());
        value
    }

    fn resolve(&mut self, handle: &Handle, _: Span) -> Option<Value> {
        let block: &Block = (&*handle.referent as &dyn Any).downcast_ref()?;
        if let Some(position) = handle.instance {
            return Some(self.instance(block, position));
        }
        let part = |instance: Value| match &handle.attribute {
            Some(name) => Some(
                instance
                    .as_entries()?
                    .get(name)
                    .cloned()
                    .unwrap_or(Value::UNKNOWN)
                    .read_from(instance.marks()),
            ),
            None => Some(instance),
        };
        let values =
            (0..block.count()).map(|position| part(self.instance(block, position))).collect::<Option<_>>()?;
        Some(match &block.keys {
            Some(keys) => Value::object_of(keys.clone(), values),
            None => Value::tuple(values),
        })
    }

    fn repetition(&mut self, part: Repetition, _: Span) -> Value {
        self.repetition[usize::from(part == Repetition::EachValue)].clone()
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    fn record_check(&mut self, status: CheckStatus, _: Option<String>) {
        self.checks.push(status);
    }
}
