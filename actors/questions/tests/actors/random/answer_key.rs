//! A simple sequential evaluator of random programs, which shares no code with the engine.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::program::{Declaration, Expr, Module, PORTS, Program};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fact {
    /// `None` is unknown.
    pub number: Option<i64>,
    pub from: BTreeSet<String>,
    pub is_tainted: bool,
    is_missing: bool,
}

impl Fact {
    fn known(number: i64) -> Fact {
        Fact { number: Some(number), ..Fact::default() }
    }

    /// The same number, derived from `other` too.
    fn and(mut self, other: &Fact) -> Fact {
        self.from.extend(other.from.iter().cloned());
        self.is_tainted |= other.is_tainted;
        self.is_missing |= other.is_missing;
        self
    }

    fn plus(self, other: &Fact) -> Fact {
        Fact { number: self.number.zip(other.number).map(|(a, b)| a + b), ..self.and(other) }
    }
}

/// A module instance.
struct Place<'a> {
    prefix: String,
    module: &'a Module,
    /// The caller, the call and the index.
    caller: Option<(Rc<Place<'a>>, usize, Option<i64>)>,
}

#[derive(Clone, Copy)]
enum Job {
    Variable(usize),
    Local(usize),
    Output(usize),
    Count(usize),
    Instance(usize, Option<i64>),
    /// All of a resource's instances, for `depends_on`.
    Done(usize),
}

struct Task<'a> {
    place: Rc<Place<'a>>,
    job: Job,
    asked: BTreeSet<String>,
}

pub struct AnswerKey<'a> {
    program: &'a Program,
    open: BTreeMap<String, Task<'a>>,
    /// For a resource instance: its argument, and all that it requires.
    pub facts: BTreeMap<String, Fact>,
    pub instances: BTreeSet<String>,
    pub cycles: BTreeSet<BTreeSet<String>>,
    /// What the task in hand has had answered, and what more it asks for.
    answered: BTreeSet<String>,
    asking: BTreeSet<String>,
}

/// What the host makes of an instance's argument.
pub fn result(argument: i64) -> i64 {
    (argument * 3 + 1) % 7
}

fn key(module: &Module, block: usize, index: Option<i64>) -> String {
    let key = index.map_or("[*]".into(), |index| format!("[{index}]"));
    module.name(block) + if module.blocks[block].is_counted { &key } else { "" }
}

fn calls_above<'p, 'a>(place: &'p Place<'a>) -> impl Iterator<Item = (&'p Place<'a>, usize)> {
    let call = |place: &'p Place<'a>| place.caller.as_ref().map(|(caller, call, _)| (&**caller, *call));
    std::iter::successors(call(place), move |(caller, _)| call(caller))
}

fn indices(count: &Fact) -> Vec<Option<i64>> {
    count.number.map_or(vec![None], |count| (0..count).map(Some).collect())
}

impl<'a> AnswerKey<'a> {
    pub fn new(program: &'a Program) -> AnswerKey<'a> {
        let (open, facts, instances, cycles, answered, asking) = Default::default();
        let mut key = AnswerKey { program, open, facts, instances, cycles, answered, asking };
        key.add_place(Rc::new(Place { prefix: String::new(), module: &program.modules[0], caller: None }));
        while !key.open.is_empty() {
            let is_ready = |task: &Task| task.asked.iter().all(|name| key.facts.contains_key(name));
            match key.open.iter().find(|(_, task)| is_ready(task)) {
                Some((name, _)) => key.attempt(name.clone()),
                None => key.break_a_cycle(),
            }
        }
        key
    }

    fn add(&mut self, name: String, place: &Rc<Place<'a>>, job: Job) {
        self.open
            .insert(place.prefix.clone() + &name, Task { place: place.clone(), job, asked: BTreeSet::new() });
    }

    fn add_place(&mut self, place: Rc<Place<'a>>) {
        for port in 0..PORTS {
            self.add(format!("output.o{port}"), &place, Job::Output(port));
            if place.caller.is_some() {
                self.add(format!("var.p{port}"), &place, Job::Variable(port));
            }
        }
        (0..place.module.locals.len())
            .for_each(|at| self.add(format!("local.l{at}"), &place, Job::Local(at)));
        for (at, block) in place.module.blocks.iter().enumerate() {
            let job = if block.is_counted || block.calls.is_some() {
                Job::Count(at)
            } else {
                Job::Instance(at, Some(0))
            };
            self.add(place.module.name(at), &place, job);
            if block.calls.is_none() {
                self.add(format!("done{at}"), &place, Job::Done(at));
            }
        }
    }

    fn attempt(&mut self, name: String) {
        let mut task = self.open.remove(&name).unwrap();
        self.answered = task.asked.clone();
        let fact = self.work(&task.place, task.job);
        if self.asking.is_empty() {
            self.settle(name, &task, fact);
        } else {
            task.asked.append(&mut self.asking);
            self.open.insert(name, task);
        }
    }

    fn settle(&mut self, name: String, task: &Task<'a>, fact: Fact) {
        let place = &task.place;
        match task.job {
            Job::Instance(..) => _ = self.instances.insert(name.clone()),
            Job::Count(at) => {
                indices(&fact).into_iter().for_each(|index| match place.module.blocks[at].calls {
                    None => self.add(key(place.module, at, index), place, Job::Instance(at, index)),
                    Some(child) => self.add_place(Rc::new(Place {
                        prefix: format!("{}{}.", place.prefix, key(place.module, at, index)),
                        module: &self.program.modules[child],
                        caller: Some((place.clone(), at, index)),
                    })),
                })
            }
            _ => {}
        }
        self.facts.insert(name, fact);
    }

    /// Fails the tasks that wait for each other and for nothing else.
    fn break_a_cycle(&mut self) {
        let reach = |start: &String| {
            let (mut reached, mut unvisited) = (BTreeSet::new(), vec![start]);
            while let Some(name) = unvisited.pop() {
                let waits = self.open[name].asked.iter().filter(|asked| self.open.contains_key(*asked));
                unvisited.extend(waits.filter(|asked| reached.insert((*asked).clone())));
            }
            reached
        };
        // Whatever reaches the fewest reaches nothing but a cycle.
        let members = self.open.keys().map(reach).min_by_key(BTreeSet::len).unwrap();
        self.cycles.insert(members.iter().filter(|name| !name.contains("done")).cloned().collect());
        for name in members {
            let task = self.open.remove(&name).unwrap();
            self.settle(name, &task, Fact { is_tainted: true, ..Fact::default() });
        }
    }

    fn get(&mut self, name: String) -> Fact {
        if self.answered.contains(&name) {
            return self.facts[&name].clone();
        }
        self.asking.insert(name);
        Fact { is_missing: true, ..Fact::default() }
    }

    fn work(&mut self, place: &Place<'a>, job: Job) -> Fact {
        let module = place.module;
        match job {
            Job::Variable(port) => {
                let (caller, call, index) = place.caller.as_ref().unwrap();
                self.expr(
                    &caller.module.blocks[*call].arguments[port],
                    caller,
                    Some(Declaration::Block(*call)),
                    *index,
                )
            }
            Job::Local(at) => self.expr(&module.locals[at], place, Some(Declaration::Local(at)), None),
            Job::Output(port) => self.expr(&module.outputs[port], place, None, None).and(&self.held(place)),
            Job::Count(at) => {
                let fact = self.expr(&module.blocks[at].count, place, Some(Declaration::Block(at)), None);
                Fact { number: fact.number.map(|number| 1 + number % self.program.widest), ..fact }
            }
            Job::Done(at) => match self.count(place, at) {
                count if count.is_missing => count,
                count => self.all(place, at, &count, 1),
            },
            Job::Instance(at, index) => {
                let mut fact =
                    self.expr(&module.blocks[at].arguments[0], place, Some(Declaration::Block(at)), index);
                for (place, at) in [(place, at)].into_iter().chain(calls_above(place)) {
                    if place.module.blocks[at].is_counted {
                        fact = fact.and(&self.facts[&(place.prefix.clone() + &place.module.name(at))]);
                    }
                    if let Some(other) = place.module.blocks[at].depends_on {
                        fact = fact.and(&self.get(format!("{}done{other}", place.prefix)));
                    }
                }
                fact
            }
        }
    }

    /// What the `depends_on` of the calls above a module instance name.
    fn held(&mut self, place: &Place<'a>) -> Fact {
        calls_above(place).fold(Fact::default(), |fact, (caller, call)| {
            match caller.module.blocks[call].depends_on {
                Some(other) => fact.and(&self.get(format!("{}done{other}", caller.prefix))),
                None => fact,
            }
        })
    }

    fn count(&mut self, place: &Place<'a>, at: usize) -> Fact {
        let block = &place.module.blocks[at];
        let is_plain = !block.is_counted && block.calls.is_none();
        if is_plain { Fact::known(1) } else { self.get(place.prefix.clone() + &place.module.name(at)) }
    }

    fn one(&mut self, place: &Place<'a>, at: usize, index: Option<i64>, port: usize) -> Fact {
        let name = place.prefix.clone() + &key(place.module, at, index);
        if place.module.blocks[at].calls.is_some() {
            return self.get(format!("{name}.output.o{port}")).and(&self.count(place, at));
        }
        let instance = self.get(name.clone());
        let number = instance.number.filter(|_| port == 0).map(result);
        Fact { number, from: [name].into(), is_tainted: instance.is_tainted && number.is_none(), ..instance }
    }

    fn all(&mut self, place: &Place<'a>, at: usize, count: &Fact, port: usize) -> Fact {
        indices(count)
            .into_iter()
            .fold(Fact::known(0), |sum, index| sum.plus(&self.one(place, at, index, port)))
    }

    /// A resource's instances, without waiting for them.
    fn origins(place: &Place<'a>, at: usize, count: &Fact) -> Fact {
        let names =
            indices(count).into_iter().map(|index| place.prefix.clone() + &key(place.module, at, index));
        Fact { from: names.filter(|_| place.module.blocks[at].calls.is_none()).collect(), ..Fact::default() }
    }

    fn expr(
        &mut self,
        expr: &Expr,
        place: &Place<'a>,
        reader: Option<Declaration>,
        index: Option<i64>,
    ) -> Fact {
        let at = match expr {
            Expr::Zero => return Fact::known(0),
            Expr::Number(number) => return Fact::known(*number),
            Expr::Index => return Fact { number: index, ..Fact::default() },
            Expr::Variable(port) => return self.get(format!("{}var.p{port}", place.prefix)),
            Expr::Local(at) => return self.get(format!("{}local.l{at}", place.prefix)),
            Expr::Dressed(_, inner) => return self.expr(inner, place, reader, index),
            Expr::Sum(parts) => {
                return self
                    .expr(&parts[0], place, reader, index)
                    .plus(&self.expr(&parts[1], place, reader, index));
            }
            Expr::Previous { .. } if index == Some(0) => return Fact::known(0),
            Expr::Read { block, .. }
            | Expr::Total { block, .. }
            | Expr::Length(block)
            | Expr::Previous { block, .. } => *block,
        };
        let leads_back = reader.is_some_and(|reader| place.module.refers(Declaration::Block(at), reader));
        let count = self.count(place, at);
        let key = if let Expr::Read { key, .. } = expr {
            self.expr(key, place, reader, index)
        } else {
            Fact::known(0)
        };
        let unknown = Fact::default().and(&count).and(&key);
        match (expr, count.number, key.number) {
            _ if count.is_missing => unknown,
            (_, None, _) if place.module.blocks[at].calls.is_some() && !leads_back => {
                // The others hand the whole call to `length`.
                let ports = match expr {
                    Expr::Total { port, .. } | Expr::Previous { port, .. } => *port..port + 1,
                    _ => 0..PORTS,
                };
                ports.fold(unknown, |fact, port| fact.and(&self.one(place, at, None, port)))
            }
            (_, None, _) => unknown.and(&Self::origins(place, at, &count)),
            _ if key.is_missing => unknown,
            (Expr::Read { port, .. }, Some(length), Some(key)) => {
                self.one(place, at, Some(key % length), *port).and(&unknown)
            }
            (Expr::Read { .. }, ..) if leads_back || key.is_tainted => {
                unknown.and(&Self::origins(place, at, &count))
            }
            (Expr::Read { port, .. }, ..) => unknown.and(&self.all(place, at, &count, *port)),
            (Expr::Total { port, .. }, ..) => self.all(place, at, &count, *port).and(&count),
            (Expr::Previous { port, .. }, ..) => self.one(place, at, index.map(|index| index - 1), *port),
            _ => count,
        }
    }
}
