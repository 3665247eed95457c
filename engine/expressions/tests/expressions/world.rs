//! A small module to evaluate in, which notes what is requested of it.
//!
//! `one.x` has no count, `three.x` has three instances and `keyed.x` has "a" and "b"; `open.x` has no schema.
//! `module.one`, `module.two` and `module.keyed` have the outputs `name` and `size`. `own.x` is the block being
//! evaluated, as its instance 1 of 2. `late.x` and `local.late` have not been answered yet.

use std::any::Any;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_expressions::{Evaluator, Resolver, Slots, Target, constant};
use nigari_hcl_parser::{ast, parse_expression};
use nigari_model::Code;
use nigari_model::*;
use nigari_values::*;

const BLOCKS: [&str; 9] =
    ["one.x", "three.x", "keyed.x", "open.x", "own.x", "late.x", "module.one", "module.two", "module.keyed"];

pub fn leads_back(symbol: Symbol) -> bool {
    symbol == Symbol::Resource(4)
}

pub fn literal_value(text: &str) -> Value {
    constant(&parse_expression(text, 64).unwrap(), FileId::default(), &Limits::default(), &mut Vec::new())
}

/// Provenance that shows as `name`.
pub fn origin(name: &str) -> Marks {
    Provenance::of(name.to_owned()).into()
}

struct Block {
    name: &'static str,
    is_single: bool,
    keys: Option<Keys>,
    outputs: Option<Keys>,
    marks: Marks,
    instances: Vec<Value>,
}

impl Block {
    fn new(name: &'static str) -> Block {
        let (count, keys) = match name {
            "three.x" => (3, None),
            "own.x" | "late.x" | "module.two" => (2, None),
            "keyed.x" | "module.keyed" => (2, Some(Keys::from_iter(["a".into(), "b".into()]))),
            _ => (1, None),
        };
        let outputs = name.starts_with("module").then(|| Keys::from_iter(["name".into(), "size".into()]));
        let marks = origin(&format!("keys({name})"));
        let mut block = Block { name, is_single: count == 1, keys, outputs, marks, instances: Vec::new() };
        block.instances = (0..count).map(|at| block.instance(at)).collect();
        block
    }

    fn instance(&self, at: usize) -> Value {
        let address = self.address(Some(at));
        if let Some(outputs) = &self.outputs {
            let value = literal_value(&format!(r#"{{ name = "m{at}", size = {at} }}"#));
            return value
                .map_elements(|at, it| it.clone().marked(&origin(&format!("{address}.{}", outputs[at]))));
        }
        let value = match self.name {
            "open.x" => {
                literal_value(r#"{ n = "1", none = null, tags = { a = "x" }, one = [1], two = [1, 2] }"#)
                    .flagged(Flags::OPEN)
            }
            _ => literal_value(&format!(r#"{{ id = "i{at}", n = {at}, tags = {{ a = "x" }} }}"#)),
        };
        value.marked(&origin(&address))
    }

    fn address(&self, instance: Option<usize>) -> String {
        match (instance.filter(|_| !self.is_single), &self.keys) {
            (None, _) => self.name.to_owned(),
            (Some(at), None) => format!("{}[{at}]", self.name),
            (Some(at), Some(keys)) => format!("{}[{}]", self.name, keys[at]),
        }
    }
}

impl Referent for Block {
    fn count(&self) -> usize {
        self.instances.len()
    }

    fn keys(&self) -> Option<&Keys> {
        self.keys.as_ref()
    }

    fn outputs(&self) -> Option<&Keys> {
        self.outputs.as_ref()
    }

    fn marks(&self) -> &Marks {
        &self.marks
    }

    fn origins(&self) -> Provenance {
        self.instances.iter().map(Value::deep_provenance).collect()
    }
}

pub struct World {
    pub environment: Arc<Environment>,
    pub locals: Vec<(String, Value)>,
    blocks: Vec<Arc<Block>>,
    directory: ArcStr,
    pub slots: Arc<Slots>,
    pub requests: Vec<String>,
    pub problems: Vec<Problem>,
}

impl World {
    pub fn new() -> World {
        World::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut Environment)) -> World {
        let mut environment = environment();
        configure(&mut environment);
        let string = || Type::String;
        let unknowns = [
            ("string", string()),
            ("number", Type::Number),
            ("bool", Type::Bool),
            ("list", Type::list(string())),
            ("set", Type::set(string())),
            ("map", Type::map(string())),
            ("object", Type::object([("a".into(), string()), ("b".into(), Type::Number)])),
            ("tuple", Type::tuple([string(), Type::Number])),
        ];
        let ids = ["p", "q"].map(|name| Value::string(name).marked(&origin(name)));
        let locals = [
            ("u", Value::unknown(Type::object(unknowns.map(|(name, ty)| (name.into(), ty))))),
            ("any", Value::UNKNOWN),
            ("broken", Value::ERROR),
            ("late", Value::STAND_IN),
            ("ids", Value::tuple(ids.to_vec())),
            ("flag", Value::bool(true).marked(&origin("flag"))),
            ("sizes", literal_value("{ small = 1, large = 2 }")),
            ("secret", Value::string("hunter2").flagged(Flags::SENSITIVE)),
            ("token", Value::string("hunter2").flagged(Flags::EPHEMERAL)),
        ];
        World {
            environment: Arc::new(environment),
            blocks: BLOCKS.map(|name| Arc::new(Block::new(name))).to_vec(),
            ..World::of_locals(locals.map(|(name, value)| (name.to_owned(), value)).to_vec())
        }
    }

    /// One with no blocks.
    pub fn of_locals(locals: Vec<(String, Value)>) -> World {
        World {
            environment: Arc::new(environment()),
            locals,
            blocks: Vec::new(),
            directory: "here".into(),
            slots: Arc::default(),
            requests: Vec::new(),
            problems: Vec::new(),
        }
    }
}

impl Resolver for World {
    fn resolve(&mut self, root: &ArcStr, span: Span, steps: &[ast::Step]) -> (Target, usize) {
        let name = match steps.first().map(|step| &step.kind) {
            Some(ast::StepKind::Attribute(name)) => name.as_str(),
            _ => "",
        };
        let local = self.locals.iter().position(|(local, _)| root == "local" && local == name);
        let block = BLOCKS.iter().position(|block| *block == format!("{root}.{name}"));
        let target = match (root.as_str(), name, local, block) {
            (_, _, Some(at), _) => Target::Symbol(Symbol::Local(at as u32)),
            ("module", _, _, Some(at)) => Target::Symbol(Symbol::Call(at as u32)),
            (_, _, _, Some(at)) => Target::Symbol(Symbol::Resource(at as u32)),
            ("count", "index", ..) => Target::Repetition(Repetition::CountIndex),
            ("each", "key", ..) => Target::Repetition(Repetition::EachKey),
            ("path", "module", ..) => Target::ModulePath,
            ("terraform", "applying", ..) => Target::Applying,
            ("self", ..) => return (Target::This, 0),
            ("named", ..) => Target::Named(name.into()),
            _ => {
                self.problems.push(Problem::error(Code::Host.about("Undeclared"), "").at(span));
                return (Target::Constant(Value::ERROR), 0);
            }
        };
        (target, 1)
    }

    fn provider(&mut self, local_name: &str, _: Option<&str>, _: Span) -> Option<ProviderSource> {
        Some(ProviderSource::implied(local_name))
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

impl Scope for World {
    fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    fn directory(&self) -> &ArcStr {
        &self.directory
    }

    fn read(&mut self, symbol: Symbol, _: Span) -> Value {
        match symbol {
            Symbol::Local(at) | Symbol::Variable(at) => self.locals[at as usize].1.clone(),
            Symbol::Resource(at) | Symbol::Call(at) => {
                let block = self.blocks[at as usize].clone();
                Value::handle(Handle {
                    instance: block.is_single.then_some(0),
                    referent: block,
                    attribute: None,
                })
            }
        }
    }

    fn resolve(&mut self, handle: &Handle, _: Span) -> Option<Value> {
        let block: &Block = (&*handle.referent as &dyn Any).downcast_ref().unwrap();
        let all = if handle.instance.is_none() { "[*]" } else { "" };
        let attribute = handle.attribute.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
        self.requests.push(format!("{}{all}{attribute}", block.address(handle.instance)));
        let read = |instance: &Value| match &handle.attribute {
            Some(name) => Some(instance.as_entries()?.get(name)?.clone().read_from(instance.marks())),
            None => Some(instance.clone()),
        };
        match (handle.instance, &block.keys, &handle.attribute) {
            _ if block.name == "late.x" => Some(Value::STAND_IN),
            (Some(at), ..) => read(&block.instances[at]),
            (None, Some(keys), None) => Some(Value::object_of(keys.clone(), block.instances.clone())),
            (None, ..) => block.instances.iter().map(read).collect::<Option<_>>().map(Value::tuple),
        }
    }

    fn repetition(&mut self, part: Repetition, _: Span) -> Value {
        if part == Repetition::CountIndex { Value::number(1) } else { Value::string("b") }
    }

    fn shared(&mut self, slot: u32, _: Span) -> Option<Arc<Shared>> {
        self.requests.push(format!("#{slot}"));
        let (slots, requests) = (self.slots.clone(), self.requests.len());
        let shared = Evaluator::new(self).with_leads_back(&leads_back).shared(&slots, slot);
        self.requests.truncate(requests);
        Some(Arc::new(shared))
    }

    fn call_provider(
        &mut self,
        _: &ProviderSource,
        name: &ArcStr,
        arguments: Vec<Value>,
    ) -> Result<Value, String> {
        let arguments = Value::tuple(arguments);
        assert!(arguments.deep_marks().is_empty());
        if name == "echo" { Ok(arguments) } else { Err(format!("cannot use {arguments}")) }
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

fn environment() -> Environment {
    Environment::new(PathBuf::from("/"), Arc::new(OneTemplate))
}

/// Every path leads to a template that counts down by rendering itself.
struct OneTemplate;

impl Files for OneTemplate {
    fn kind(&self, _: &Path) -> io::Result<FileKind> {
        Ok(FileKind::File)
    }

    fn open(&self, _: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(&br#"${n}%{ if n != 0 }${templatefile("t", { n = n - 1 })}%{ endif }"#[..]))
    }

    fn list(&self, _: &Path) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }
}
