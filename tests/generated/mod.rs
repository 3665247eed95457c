//! Random configurations that are always valid, and random edits of them, for any property test.
//!
//! A block reads only blocks before it, so there is no cycle. Its type is `terraform_data`, or with
//! [`Configuration::with_things`] also `cloud_thing`, which has the same arguments and attributes.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone)]
pub struct Configuration {
    /// The root, and the module that it calls.
    modules: [Module; 2],
    call: Option<Call>,
    has_things: bool,
    names_given: usize,
}

#[derive(Clone, Default)]
struct Module {
    blocks: Vec<Block>,
    moves: Vec<(String, String)>,
}

#[derive(Clone)]
struct Call {
    name: usize,
    repeat: Repeat,
}

#[derive(Clone)]
struct Block {
    /// Stays through a renaming, and is what expressions refer to.
    identity: usize,
    name: usize,
    type_name: &'static str,
    repeat: Repeat,
    input: Expression,
    trigger: Expression,
    creates_first: bool,
    ignores_input: bool,
    follows: Option<usize>,
}

#[derive(Clone, Copy)]
enum Repeat {
    Once,
    Count(usize),
    /// One bit for each key.
    Each(u8),
    /// A count that follows from the ids of an earlier block, so that only apply may know it.
    Late(usize),
}

#[derive(Clone, Copy)]
enum Expression {
    Number(u8),
    Secret(u8),
    Tags(u8),
    Key,
    Ids(usize),
    Outputs(usize),
}

impl Configuration {
    pub fn random(random: &mut Rng) -> Configuration {
        Configuration::grown(false, random)
    }

    pub fn with_things(random: &mut Rng) -> Configuration {
        Configuration::grown(true, random)
    }

    fn grown(has_things: bool, random: &mut Rng) -> Configuration {
        let mut made = Configuration { modules: Default::default(), call: None, has_things, names_given: 0 };
        for module in [0, 0, 0, 0, 1, 1] {
            made.add_block(module, random);
        }
        made.call =
            Some(Call { name: made.new_name(), repeat: repeat(None, random) }).filter(|_| random.bool());
        made
    }

    fn new_name(&mut self) -> usize {
        self.names_given += 1;
        self.names_given
    }

    fn add_block(&mut self, module: usize, random: &mut Rng) {
        let name = self.new_name();
        let blocks = &mut self.modules[module].blocks;
        blocks.push(Block {
            identity: name,
            name,
            type_name: if self.has_things && random.u8(..3) > 0 { "cloud_thing" } else { "terraform_data" },
            repeat: repeat(earlier(blocks, random), random),
            input: expression(blocks, random),
            trigger: expression(blocks, random),
            creates_first: random.u8(..5) == 0,
            ignores_input: random.u8(..6) == 0,
            follows: earlier(blocks, random).filter(|_| random.u8(..4) == 0),
        });
    }

    /// Makes one edit, which may happen to change nothing.
    pub fn edit(&mut self, random: &mut Rng) {
        let (module, name) = (usize::from(random.u8(..3) == 0), self.new_name());
        let kind = random.u8(..12);
        match (kind, &mut self.call) {
            (0, None) => return self.call = Some(Call { name, repeat: repeat(None, random) }),
            (0, Some(_)) if random.u8(..3) == 0 => return self.call = None,
            (0, Some(call)) => return call.repeat = repeat(None, random),
            (1, Some(call)) => {
                self.modules[0].moves.push((format!("module.m{}", call.name), format!("module.m{name}")));
                return call.name = name;
            }
            _ if kind <= 2 || self.modules[module].blocks.is_empty() => {
                return self.add_block(module, random);
            }
            _ => {}
        }
        let Module { blocks, moves } = &mut self.modules[module];
        let at = random.usize(..blocks.len());
        let (before, block) = blocks.split_at_mut(at);
        let block = &mut block[0];
        match kind {
            3 => _ = blocks.remove(at),
            4 => {
                let old = block.address();
                block.name = name;
                moves.extend(Some((old, block.address())).filter(|_| random.u8(..4) > 0));
            }
            5 | 6 => block.repeat = repeat(earlier(before, random), random),
            7 | 8 => block.input = expression(before, random),
            9 | 10 => block.trigger = expression(before, random),
            _ => (block.creates_first, block.ignores_input) = (random.bool(), random.u8(..3) == 0),
        }
    }

    /// Each path with its text.
    pub fn files(&self) -> Vec<(String, String)> {
        let [mut root, child] = self.modules.each_ref().map(Module::text);
        if let Some(Call { name, repeat }) = &self.call {
            let repeat = self.modules[0].repeat(*repeat);
            _ = writeln!(root, "module \"m{name}\" {{\n  source = \"./child\"\n{repeat}}}");
            _ = writeln!(root, "output \"child\" {{\n  value     = module.m{name}\n  sensitive = true\n}}");
        }
        vec![("main.tf".into(), root), ("child/main.tf".into(), child)]
    }
}

fn earlier(blocks: &[Block], random: &mut Rng) -> Option<usize> {
    random.choice(blocks).map(|block| block.identity)
}

fn repeat(earlier: Option<usize>, random: &mut Rng) -> Repeat {
    match (random.u8(..9), earlier) {
        (0, Some(block)) => Repeat::Late(block),
        (0..4, _) => Repeat::Once,
        (4..7, _) => Repeat::Count(random.usize(..4)),
        _ => Repeat::Each(random.u8(..8)),
    }
}

fn expression(blocks: &[Block], random: &mut Rng) -> Expression {
    match (random.u8(..8), earlier(blocks, random)) {
        (0 | 1, Some(block)) => Expression::Ids(block),
        (2, Some(block)) => Expression::Outputs(block),
        (3, _) => Expression::Secret(random.u8(..2)),
        (4, _) => Expression::Tags(random.u8(..3)),
        (5, _) => Expression::Key,
        _ => Expression::Number(random.u8(..3)),
    }
}

impl Block {
    fn address(&self) -> String {
        format!("{}.b{}", self.type_name, self.name)
    }
}

impl Module {
    fn block(&self, identity: usize) -> Option<&Block> {
        self.blocks.iter().find(|block| block.identity == identity)
    }

    /// One attribute of all the instances of a block, which may have been removed.
    fn column(&self, identity: usize, attribute: &str) -> String {
        match self.block(identity) {
            None => "[]".into(),
            Some(block) if matches!(block.repeat, Repeat::Once) => {
                format!("[{}.{attribute}]", block.address())
            }
            Some(block) => format!("[for it in {} : it.{attribute}]", block.address()),
        }
    }

    fn repeat(&self, repeat: Repeat) -> String {
        match repeat {
            Repeat::Once => String::new(),
            Repeat::Count(count) => format!("  count = {count}\n"),
            Repeat::Each(bits) => {
                let keys = ["a", "b", "c"].into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1);
                format!("  for_each = toset({:?})\n", Vec::from_iter(keys.map(|(key, _)| key)))
            }
            Repeat::Late(block) => {
                let ids = self.column(block, "id");
                format!("  count = parseint(substr(md5(join(\"\", {ids})), 0, 1), 16) % 3\n")
            }
        }
    }

    fn expression(&self, expression: Expression, repeat: Repeat) -> String {
        match (expression, repeat) {
            (Expression::Number(number), _) => number.to_string(),
            (Expression::Secret(number), _) => format!("sensitive({number})"),
            (Expression::Tags(number), _) => {
                format!("{{ fixed = toset([\"y\", \"x\"]), size = {number} / 3 }}")
            }
            (Expression::Key, Repeat::Once) => "null".into(),
            (Expression::Key, Repeat::Each(_)) => "each.key".into(),
            (Expression::Key, _) => "count.index".into(),
            (Expression::Ids(block), _) => self.column(block, "id"),
            (Expression::Outputs(block), _) => self.column(block, "output"),
        }
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for block in &self.blocks {
            let Block { type_name, name, creates_first, .. } = block;
            let repeat = self.repeat(block.repeat);
            let [input, trigger] = [block.input, block.trigger].map(|it| self.expression(it, block.repeat));
            let ignored = if block.ignores_input { "input" } else { "" };
            let followed =
                block.follows.and_then(|it| self.block(it)).map(Block::address).unwrap_or_default();
            _ = writeln!(
                text,
                "resource \"{type_name}\" \"b{name}\" {{\n{repeat}  input = {input}\n  triggers_replace = {trigger}\n  \
                 lifecycle {{\n    create_before_destroy = {creates_first}\n    ignore_changes = [{ignored}]\n    \
                 replace_triggered_by = [{followed}]\n  }}\n}}"
            );
        }
        for (from, to) in &self.moves {
            _ = writeln!(text, "moved {{\n  from = {from}\n  to   = {to}\n}}");
        }
        let last = self.column(self.blocks.last().map_or(0, |block| block.identity), "output");
        _ = writeln!(text, "output \"last\" {{\n  value     = {last}\n  sensitive = true\n}}");
        text
    }
}
