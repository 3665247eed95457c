//! Random configurations, as data and as HCL. Every result is a small whole number, or unknown,
//! though it may be a string or part of an object on the way.

use std::fmt::Write;

use fastrand::Rng;

/// Module 0 is the root, and a module calls only later ones.
pub struct Program {
    pub modules: Vec<Module>,
    /// A `count` is one more than its expression, modulo this.
    pub widest: i64,
}

#[derive(Default)]
pub struct Module {
    pub locals: Vec<Expr>,
    pub blocks: Vec<Block>,
    pub outputs: Vec<Expr>,
}

/// Each child module has this many variables, and each module this many outputs.
pub const PORTS: usize = 2;

/// Each has its expression in place of `@`.
const DRESSES: [&str; 6] = [
    "tonumber(tostring(@))",
    "parseint(trimprefix(\"n${@}\", \"n\"), 10)",
    "({ n = @, text = \"x\" }).n",
    "merge({ n = 0 }, { n = @ }).n",
    "jsondecode(jsonencode({ n = @ })).n",
    "[for it in [{ n = @ }] : it.n][0]",
];

/// A resource with one argument, or a module call with one for each variable.
#[derive(Default)]
pub struct Block {
    pub calls: Option<usize>,
    pub is_counted: bool,
    pub count: Expr,
    pub arguments: Vec<Expr>,
    /// A resource in the same module.
    pub depends_on: Option<usize>,
}

#[derive(Default)]
pub enum Expr {
    /// Zero, wherever there is no `count`.
    #[default]
    Zero,
    Number(i64),
    Index,
    Variable(usize),
    Local(usize),
    Sum(Box<[Expr; 2]>),
    /// The same number, after a trip through one of [`DRESSES`].
    Dressed(usize, Box<Expr>),
    /// An output, or a resource's `result` (0) or unknown `later` (1). The key is taken modulo the length.
    Read {
        block: usize,
        key: Box<Expr>,
        port: usize,
    },
    /// The sum of one port of all instances.
    Total {
        block: usize,
        port: usize,
    },
    Length(usize),
    /// The port of the instance before this one in its own block, or zero for the first.
    Previous {
        block: usize,
        port: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Declaration {
    Local(usize),
    Block(usize),
}

struct Writer<'a> {
    rng: &'a mut Rng,
    module: &'a Module,
    has_variables: bool,
    readable: &'a [Declaration],
    /// The counted block that is being written.
    own: Option<usize>,
}

impl Writer<'_> {
    fn expr(&mut self, depth: u32) -> Expr {
        if depth > 0 && self.rng.u8(..6) == 0 {
            return Expr::Dressed(self.rng.usize(..DRESSES.len()), Box::new(self.expr(depth)));
        }
        let port = usize::from(self.rng.u8(..5) == 0);
        match (self.rng.u8(..10), self.rng.choice(self.readable).copied(), self.own) {
            (0..2, ..) if depth > 0 => Expr::Sum(Box::new([self.expr(depth - 1), self.expr(depth - 1)])),
            (2, _, Some(_)) => Expr::Index,
            (3, _, Some(block)) => Expr::Previous { block, port },
            (4, ..) if self.has_variables => Expr::Variable(self.rng.usize(..PORTS)),
            (4.., Some(Declaration::Local(local)), _) => Expr::Local(local),
            (4.., Some(Declaration::Block(block)), _) => {
                match (self.module.blocks[block].is_counted, self.rng.u8(..5)) {
                    (false, _) => Expr::Read { block, key: Box::default(), port },
                    (true, 0) => Expr::Total { block, port },
                    (true, 1) => Expr::Length(block),
                    (true, _) => Expr::Read {
                        block,
                        key: Box::new(if depth > 0 { self.expr(depth - 1) } else { Expr::Zero }),
                        port,
                    },
                }
            }
            _ => Expr::Number(self.rng.i64(0..5)),
        }
    }
}

impl Program {
    /// Unless it is `tangled`, a declaration reads only those before it, and its own earlier instances.
    pub fn random(seed: u64, tangled: bool) -> Program {
        let (rng, mut modules) = (&mut Rng::with_seed(seed), Vec::new());
        for number in 0..3 {
            let (mut module, mut order) = (Module::default(), Vec::new());
            for _ in 0..rng.usize(2..8 - 2 * number) {
                if rng.u8(..4) == 0 {
                    order.push(Declaration::Local(module.locals.len()));
                    module.locals.push(Expr::Zero);
                } else {
                    order.push(Declaration::Block(module.blocks.len()));
                    let calls = (number < 2 && rng.u8(..3) == 0).then(|| rng.usize(number + 1..3));
                    module.blocks.push(Block { calls, is_counted: rng.bool(), ..Block::default() });
                }
            }
            for (position, declaration) in order.iter().enumerate() {
                let readable = if tangled && rng.u8(..3) == 0 { &order[..] } else { &order[..position] };
                let mut writer =
                    Writer { rng, module: &module, has_variables: number > 0, readable, own: None };
                match *declaration {
                    Declaration::Local(local) => module.locals[local] = writer.expr(2),
                    Declaration::Block(at) => {
                        let Block { calls, is_counted, .. } = module.blocks[at];
                        let count = if is_counted { writer.expr(1) } else { Expr::Zero };
                        writer.own = is_counted.then_some(at);
                        let arguments = (0..calls.map_or(1, |_| PORTS)).map(|_| writer.expr(2)).collect();
                        let depends_on = match writer.rng.choice(readable) {
                            Some(Declaration::Block(other)) if module.blocks[*other].calls.is_none() => {
                                Some(*other)
                            }
                            _ => None,
                        };
                        // As in OpenTofu, naming its own block there means nothing.
                        let depends_on = depends_on.filter(|other| *other != at && writer.rng.u8(..3) == 0);
                        module.blocks[at] = Block { calls, is_counted, count, arguments, depends_on };
                    }
                }
            }
            let mut writer =
                Writer { rng, module: &module, has_variables: number > 0, readable: &order, own: None };
            module.outputs = (0..PORTS).map(|_| writer.expr(2)).collect();
            modules.push(module);
        }
        Program { modules, widest: rng.i64(2..9) }
    }

    pub fn to_hcl(&self) -> String {
        let mut text = String::new();
        for (number, module) in self.modules.iter().enumerate() {
            if number > 0 {
                writeln!(text, "\n-- m{number}/main.tf --").unwrap();
                (0..PORTS).for_each(|port| writeln!(text, "variable \"p{port}\" {{}}").unwrap());
            }
            for (local, expr) in module.locals.iter().enumerate() {
                writeln!(text, "locals {{ l{local} = {} }}", module.hcl(expr)).unwrap();
            }
            for (at, block) in module.blocks.iter().enumerate() {
                let up = if number == 0 { "." } else { ".." };
                text += &match block.calls {
                    Some(child) => format!("module \"b{at}\" {{\n  source = \"{up}/m{child}\"\n"),
                    None => format!("resource \"thing\" \"b{at}\" {{\n"),
                };
                if block.is_counted {
                    writeln!(text, "  count = 1 + ({}) % {}", module.hcl(&block.count), self.widest).unwrap();
                }
                for (port, argument) in block.arguments.iter().enumerate() {
                    writeln!(text, "  p{port} = {}", module.hcl(argument)).unwrap();
                }
                block
                    .depends_on
                    .iter()
                    .for_each(|other| writeln!(text, "  depends_on = [thing.b{other}]").unwrap());
                text += "}\n";
            }
            for (port, expr) in module.outputs.iter().enumerate() {
                writeln!(text, "output \"o{port}\" {{ value = {} }}", module.hcl(expr)).unwrap();
            }
        }
        text
    }
}

impl Module {
    pub fn name(&self, block: usize) -> String {
        format!("{}.b{block}", if self.blocks[block].calls.is_some() { "module" } else { "thing" })
    }

    fn hcl(&self, expr: &Expr) -> String {
        let port_of = |block: &usize, port: &usize| match self.blocks[*block].calls {
            Some(_) => format!("o{port}"),
            None => ["result", "later"][*port].into(),
        };
        match expr {
            Expr::Zero => "0".into(),
            Expr::Number(number) => number.to_string(),
            Expr::Index => "count.index".into(),
            Expr::Variable(port) => format!("var.p{port}"),
            Expr::Local(local) => format!("local.l{local}"),
            Expr::Sum(parts) => format!("{} + {}", self.hcl(&parts[0]), self.hcl(&parts[1])),
            Expr::Dressed(dress, inner) => DRESSES[*dress].replace('@', &self.hcl(inner)),
            Expr::Read { block, port, .. } if !self.blocks[*block].is_counted => {
                format!("{}.{}", self.name(*block), port_of(block, port))
            }
            Expr::Read { block, key, port } => {
                format!(
                    "{0}[({1}) % length({0})].{2}",
                    self.name(*block),
                    self.hcl(key),
                    port_of(block, port)
                )
            }
            Expr::Total { block, port } => format!("sum({}[*].{})", self.name(*block), port_of(block, port)),
            Expr::Length(block) => format!("length({})", self.name(*block)),
            Expr::Previous { block, port } => {
                format!(
                    "(count.index == 0 ? 0 : {}[count.index - 1].{})",
                    self.name(*block),
                    port_of(block, port)
                )
            }
        }
    }

    /// Whether `from` refers to `to`, directly or through others.
    pub fn refers(&self, from: Declaration, to: Declaration) -> bool {
        let mut reached = vec![from];
        let mut next = 0;
        while let Some(declaration) = reached.get(next).copied() {
            let mut found = Vec::new();
            match declaration {
                Declaration::Local(local) => self.locals[local].references(&mut found),
                Declaration::Block(at) => {
                    let block = &self.blocks[at];
                    block.arguments.iter().chain([&block.count]).for_each(|expr| expr.references(&mut found));
                    found.extend(block.depends_on.map(Declaration::Block));
                }
            }
            found.retain(|declaration| !reached.contains(declaration));
            reached.extend(found);
            next += 1;
        }
        reached.contains(&to)
    }
}

impl Expr {
    fn references(&self, found: &mut Vec<Declaration>) {
        match self {
            Expr::Zero | Expr::Number(_) | Expr::Index | Expr::Variable(_) => {}
            Expr::Local(local) => found.push(Declaration::Local(*local)),
            Expr::Sum(parts) => parts.iter().for_each(|part| part.references(found)),
            Expr::Dressed(_, inner) => inner.references(found),
            Expr::Read { block, key, .. } => {
                found.push(Declaration::Block(*block));
                key.references(found);
            }
            Expr::Total { block, .. } | Expr::Length(block) | Expr::Previous { block, .. } => {
                found.push(Declaration::Block(*block));
            }
        }
    }
}
